from bcs.cli import main

main(prog_name="bcs")
