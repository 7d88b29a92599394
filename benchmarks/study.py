"""`make study`: chapter 6's audit on 30 seeds, and the label efficiency of `recommended`."""

from benchmarks import audit, efficiency

if __name__ == "__main__":
    audit.main()
    efficiency.main()
