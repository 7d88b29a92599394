"""The measurements that the book's pages cite.

Each folder serves the `make` command of its name, and ``shared/`` holds what several of them use.
"""
