# Processes on this machine.
name: joblib
