"""D-Wave's hybrid solver, on Leap or on this machine."""
