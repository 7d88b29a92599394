"""`make study`: chapter 6's audit, the label efficiency of `recommended`, and the text recipe."""

from benchmarks.study import audit, efficiency, text

if __name__ == "__main__":
    audit.main()
    efficiency.main()
    text.main()
