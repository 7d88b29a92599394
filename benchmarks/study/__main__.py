"""`make study`: chapter 6's audit, label efficiency, the stopping rule and the text recipe."""

from benchmarks.study import audit, efficiency, stopping, text

if __name__ == "__main__":
    audit.main()
    efficiency.main()
    stopping.main()
    text.main()
