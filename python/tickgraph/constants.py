"""The limits of the types, and the values that stand for null in lists and NumPy arrays."""

import math
import sys

NULL_BOOLEAN = None
NULL_CHAR, MIN_CHAR, MAX_CHAR = 0xFFFF, 0, 0xFFFE
NULL_BYTE, MIN_BYTE, MAX_BYTE = -(2**7), 1 - 2**7, 2**7 - 1
NULL_SHORT, MIN_SHORT, MAX_SHORT = -(2**15), 1 - 2**15, 2**15 - 1
NULL_INT, MIN_INT, MAX_INT = -(2**31), 1 - 2**31, 2**31 - 1
NULL_LONG, MIN_LONG, MAX_LONG = -(2**63), 1 - 2**63, 2**63 - 1

NAN_FLOAT = NAN_DOUBLE = math.nan
NEG_INFINITY_FLOAT = NEG_INFINITY_DOUBLE = MIN_FLOAT = MIN_DOUBLE = -math.inf
POS_INFINITY_FLOAT = POS_INFINITY_DOUBLE = MAX_FLOAT = MAX_DOUBLE = math.inf

MAX_FINITE_FLOAT = float.fromhex("0x1.fffffep127")
NULL_FLOAT = -MAX_FINITE_FLOAT
MIN_FINITE_FLOAT = float.fromhex("-0x1.fffffcp127")
MIN_POS_FLOAT = float.fromhex("0x1p-149")

MAX_FINITE_DOUBLE = sys.float_info.max
NULL_DOUBLE = -MAX_FINITE_DOUBLE
MIN_FINITE_DOUBLE = math.nextafter(NULL_DOUBLE, 0)
MIN_POS_DOUBLE = math.ulp(0)
