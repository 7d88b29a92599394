"""`make study`: the main experiments of chapters 6 to 10, on more seeds."""

from benchmarks.study import audit, efficiency, profit, stopping, text, tuning

if __name__ == "__main__":
    audit.main()
    tuning.main()
    efficiency.main()
    profit.main()
    stopping.main()
    text.main()
