"""The columns of each metric group, in the driver's order."""

_UNITS = {
    "ns": "GpuTime QueryBeginTime",
    "cycles": "GpuCoreClocks",
    "MHz": "AvgGpuCoreFrequencyMHz AvgGpuSliceFrequencyMHz CoreFrequencyMHz",
    "threads": "XVE_COMPUTE_THREAD_COUNT",
    "GBpS": "GPU_MEMORY_BYTE_READ_RATE GPU_MEMORY_BYTE_WRITE_RATE",
    "events": """XVE_BUSY XVE_LOAD_STORE_CACHE_ATOMIC_MESSAGE_COUNT XVE_SLM_ATOMIC_MESSAGE_COUNT
        XVE_SLM_FENCE_MESSAGE_COUNT""",
    "messages": "ASYNC_GPGPU_THREAD_EXIT_COUNT XVE_ATOMIC_ACCESS_COUNT",
    "%": "ResultUncertainty GPGPU_DISPATCH XVE_THREADS_OCCUPANCY_ALL",
}
_UNIT_OF = {name: unit for unit, names in _UNITS.items() for name in names.split()}
_PERCENT_ENDINGS = ("BUSY", "ACTIVE", "STALL", "HOLD", "FULL", "UTILIZATION", "AVAILABLE", "READY")


def _label(name):
    if name in _UNIT_OF:
        return f"{name}[{_UNIT_OF[name]}]"
    if name.endswith(_PERCENT_ENDINGS) or name.startswith("XVE_STALL_"):
        return f"{name}[%]"
    if "_BYTE_" in name:
        return f"{name}[bytes]"
    if name.endswith("MESSAGE_COUNT"):
        return f"{name}[messages]"
    return f"{name}[events]" if name.isupper() or name == "GpuSliceClocksCount" else name


def _columns(*parts):
    return tuple(_label(name) for part in parts for name in part.split())


def _each(pattern, words):
    return " ".join(pattern.format(word) for word in words.split())


def _executed(words, ending=""):
    return _each("XVE_INST_EXECUTED_{}" + ending, words)


_CLOCKS = "GpuTime GpuCoreClocks AvgGpuCoreFrequencyMHz"
_DRAM_BYTES = "GPU_MEMORY_BYTE_READ GPU_MEMORY_BYTE_WRITE"
_DRAM = f"{_DRAM_BYTES} GPU_MEMORY_BYTE_READ_RATE GPU_MEMORY_BYTE_WRITE_RATE"
_DRAM_QUEUE = "GPU_MEMORY_L3_READ GPU_MEMORY_L3_WRITE GPU_MEMORY_REQUEST_QUEUE_FULL TLB_MISS"
_XE2_START = f"""{_CLOCKS} ResultUncertainty GPU_BUSY IA_VERTEX GPGPU_THREADGROUP_COUNT
    ASYNC_GPGPU_THREADGROUP_COUNT RASTERIZER_SAMPLE_OUTPUT"""
_COMPRESSOR = "COMPRESSOR_INPUT COMPRESSOR_OUTPUT"
_PIPE_PAIRS = "XVE_PIPE_ALU0_AND_ALU1_ACTIVE XVE_PIPE_ALU0_AND_ALU2_ACTIVE"
_L3 = _each("L3_{}", "ATOMIC_ACCESS BUSY HIT INPUT_AVAILABLE MISS OUTPUT_READY READ STALL SUPERQ_FULL WRITE")
_HOST = _each("HOST_TO_GPUMEM_TRANSACTION_{}", "READ WRITE"), _each("SYSMEM_TRANSACTION_{}", "READ WRITE")
_COMPUTE_ENGINE = _each("COMMAND_PARSER_COMPUTE_ENGINE_{}", "BUSY DISPATCH_KERNEL_COUNT")
_RENDER_ENGINE = _each("COMMAND_PARSER_RENDER_ENGINE_{}", "BUSY DISPATCH_KERNEL_COUNT")

BMG_GROUPS = {
    "ComputeBasic": _columns(
        _XE2_START,
        "ICACHE_HIT ICACHE_MISS XVE_ACTIVE",
        _executed("ALU0_ALL ALU1_ALL SEND_ALL"),
        "XVE_INST_ISSUED_ALL XVE_SHARED_FUNCTION_ACCESS_HOLD XVE_STALL XVE_THREADS_OCCUPANCY_ALL",
        _executed("ALU2_ALL"),
        "XVE_MULTIPLE_PIPE_ACTIVE LOAD_STORE_CACHE_PARTIAL_WRITE_COUNT",
        _each("SLM_{}", "BANK_CONFLICT_COUNT BYTE_READ BYTE_WRITE"),
        _each("LOAD_STORE_CACHE_{}", "BYTE_READ BYTE_WRITE ACCESS HIT"),
        _each("L3_{}", "ATOMIC_ACCESS HIT MISS READ WRITE STALL"),
        *(_COMPRESSOR, _DRAM, _DRAM_QUEUE, "ASYNC_GPGPU_THREAD_EXIT_COUNT GPGPU_DISPATCH", _COMPUTE_ENGINE),
        *("COMMAND_PARSER_COPY_ENGINE_BUSY COMMAND_PARSER_FLUSH_COUNT", _RENDER_ENGINE, _PIPE_PAIRS),
        _executed("ALU0 ALU1 ALU2", "_ALL_UTILIZATION"),
        *_HOST,
    ),
    "MemoryProfile": _columns(
        *(_XE2_START, _COMPRESSOR),
        _each("GPU_MEMORY_32B_TRANSACTION_{}", "READ WRITE"),
        _each("GPU_MEMORY_64B_TRANSACTION_{}", "READ WRITE"),
        *(_DRAM, _DRAM_QUEUE, _L3),
        _each("LOAD_STORE_CACHE_{}", "ACCESS BYTE_READ BYTE_WRITE HIT INPUT_AVAILABLE"),
        _each("LOAD_STORE_CACHE_{}", "NUMBER_OF_BANK_ACCESS_COUNT OUTPUT_READY PARTIAL_WRITE_COUNT"),
        _each("SLM_{}", "ACCESS_COUNT BANK_CONFLICT_COUNT BYTE_READ BYTE_WRITE"),
        _each("XVE_LOAD_STORE_CACHE_{}_COUNT", "ATOMIC_MESSAGE FENCE_MESSAGE READ_MESSAGE"),
        _each("XVE_LOAD_STORE_CACHE_{}_COUNT", "REGISTER_REQUEST REGISTER_RESPONSE WRITE_MESSAGE"),
        _each("XVE_SLM_{}_MESSAGE_COUNT", "ATOMIC FENCE READ WRITE"),
        _each("COPY_ENGINE_{}", "READ_REQUEST REQUEST_STALL WRITE_REQUEST"),
        *_HOST,
    ),
    "VectorEngineProfile": _columns(
        _XE2_START,
        "ICACHE_HIT ICACHE_MISS XVE_ACTIVE",
        _executed("ALU0_ALL ALU1_ALL ALU2_ALL BARRIER BITCONV CONTROL_ALL FP16 FP32 FP64 FP64_2ND"),
        _executed("INT16 INT32 INT64 MATH NONDIVERGENT PREDICATION SEND_ALL"),
        _executed("XMX_BF16 XMX_FP16 XMX_INT2 XMX_INT4 XMX_INT8"),
        *("XVE_INST_ISSUED_ALL XVE_MULTIPLE_PIPE_ACTIVE", _PIPE_PAIRS, "XVE_THREADS_OCCUPANCY_ALL", _L3),
        *(_COMPUTE_ENGINE, _RENDER_ENGINE, _COMPRESSOR, _DRAM, "TLB_MISS GPU_MEMORY_REQUEST_QUEUE_FULL"),
    ),
    "VectorEngineStalls": _columns(
        _XE2_START,
        _each("XVE_STALL_{}", "ALUWR BARRIER CONTROL INSTFETCH OTHER PIPESTALL PS_DEPENDENCY SBID SENDWR"),
        _each("THREAD_DISPATCH_QUEUE{}", "0_ACTIVE 0_STALL 1_ACTIVE 1_STALL"),
        _each("THREADGROUP_DISPATCH_QUEUE{}_RESOURCE_STALL", "0 1"),
        _each("XVE_{}", "ACTIVE SHARED_FUNCTION_ACCESS_HOLD STALL THREADS_OCCUPANCY_ALL"),
        *("XVE_MULTIPLE_PIPE_ACTIVE", _PIPE_PAIRS),
        _each("THREADGROUP_DISPATCH_QUEUE{}_INPUT_AVAILABLE", "0 1"),
    ),
}

_PVC_START = f"{_CLOCKS} GpuSliceClocksCount AvgGpuSliceFrequencyMHz"
_PVC_STATE = _each("XVE_{}", "ACTIVE STALL BUSY THREADS_OCCUPANCY_ALL COMPUTE_THREAD_COUNT")
_PVC_TYPES = "ALU0_ALL FP16 FP32 FP64 ALU1_ALL INT16 INT32 MATH ALU2_ALL XMX_INT4 XMX_INT8 XMX_FP16 XMX_BF16"

PVC_GROUPS = {
    "ComputeBasic": _columns(
        *(_PVC_START, "L3_BYTE_READ L3_BYTE_WRITE", _DRAM_BYTES, _PVC_STATE),
        "XVE_ATOMIC_ACCESS_COUNT XVE_BARRIER_MESSAGE_COUNT",
        _executed("ALU0 ALU1 XMX SEND CONTROL", "_ALL"),
        "XVE_PIPE_ALU0_AND_ALU1_ACTIVE XVE_PIPE_ALU0_AND_XMX_ACTIVE",
        _executed("ALU0 ALU1 SEND CONTROL XMX", "_ALL_UTILIZATION"),
    ),
    "VectorEngine138": _columns(_PVC_START, _executed(_PVC_TYPES), _executed(_PVC_TYPES, "_UTILIZATION")),
    "L1ProfileReads": _columns(
        _PVC_START, "LOAD_STORE_CACHE_BYTE_READ SLM_BYTE_READ", _DRAM_BYTES, _PVC_STATE
    ),
    "L1ProfileWrites": _columns(
        _PVC_START, "LOAD_STORE_CACHE_BYTE_WRITE SLM_BYTE_WRITE", _DRAM_BYTES, _PVC_STATE
    ),
}

PVC_QUERY_END = _columns(
    "QueryBeginTime CoreFrequencyMHz CoreFrequencyChanged QuerySplitOccurred ReportId ReportsCount",
    "OverrunOccured",
    _each("MidQuery{}", "Timer Programming Marker CtxSwitch C6 FreqChange MmioTrigger"),
    _each("Report{}", "Error Lost Inconsistent CtxSwitchLost WithoutWorkload ContextMismatch"),
)
BMG_QUERY_END = (*PVC_QUERY_END, "ReportQueryModeMismatch")
SAMPLING_END = _columns(
    "QueryBeginTime CoreFrequencyMHz ReportReason ContextIdValid ContextId SourceId StreamMarker"
)
