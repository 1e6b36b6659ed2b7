from rubric_miner.cli import main

main()
