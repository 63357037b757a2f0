"""A kernel's machine code by source line: what each line costs in one pass, and where its threads wait.

`side_code` chooses a kernel's dump and samples, and `kernel_code` joins them. The rest are its parts.
"""
