"""Saved models name these by this address. The code is in ``common/encoding.py``."""

from utils.common.encoding import TableEncoder, _level_codes, _numbers, _seconds

__all__ = ["TableEncoder", "_level_codes", "_numbers", "_seconds"]
