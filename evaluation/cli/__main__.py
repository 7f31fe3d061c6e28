from evaluation.cli.main import main

main(prog_name="regen")
