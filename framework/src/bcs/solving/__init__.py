"""One solve: from a problem and a solver to a judged answer."""
