"""Rules and control flow. Starting the parser takes a while, so each module holds many cases."""

import pytest

from tests.estimate.helpers import DRAM, by_name, on_b580, read_text

pytest.importorskip("jaxlib")

S, I32, V, M = "tensor<f32>", "tensor<i32>", "tensor<8x32xf32>", "tensor<256x256xf32>"
IMAGE, POOLED = "tensor<1x8x8x4xf32>", "tensor<1x4x4x4xf32>"
ADD = f"({{ ^bb0(%p: {S}, %q: {S}): %r = stablehlo.add %p, %q : {S} stablehlo.return %r : {S} }})"
AT_LEAST = f"""{{ ^bb0(%p: {S}, %q: {S}): %r = stablehlo.compare GE, %p, %q : ({S}, {S}) -> tensor<i1>
    stablehlo.return %r : tensor<i1> }}"""
WINDOW = "window_dimensions = array<i64: 1, 2, 2, 1>, window_strides = array<i64: 1, 2, 2, 1>"
GROUPS = "{batch_group_count = 1 : i64, feature_group_count = 1 : i64}"
UNARY = "abs negate sign round_nearest_even"
BINARY = "add subtract multiply divide maximum minimum"
TRANSCENDENTAL = "cosine sine exponential log logistic rsqrt sqrt tanh"
BITWISE = "and or xor shift_left shift_right_logical shift_right_arithmetic"

# The op, then its FLOPs, other operations and bytes. %v has 256 elements and 1,024 bytes.
CASES = {
    **{k: (f"stablehlo.{k} %v : {V}", 256, 0, 2048) for k in UNARY.split()},
    **{k: (f"stablehlo.{k} %v, %v : {V}", 256, 0, 3072) for k in BINARY.split()},
    **{k: (f"stablehlo.{k} %v : {V}", 0, 256, 2048) for k in TRANSCENDENTAL.split()},
    **{k: (f"stablehlo.{k} %n, %n : tensor<9xi4>", 0, 9, 15) for k in BITWISE.split()},
    "not": ("stablehlo.not %n : tensor<9xi4>", 0, 9, 10),
    "power": (f"stablehlo.power %v, %v : {V}", 0, 256, 3072),
    "finite": (f"stablehlo.is_finite %v : ({V}) -> tensor<8x32xi1>", 256, 0, 1280),
    "less": (f"stablehlo.compare LT, %v, %v : ({V}, {V}) -> tensor<8x32xi1>", 256, 0, 2304),
    "select": (f"stablehlo.select %less, %v, %v : tensor<8x32xi1>, {V}", 256, 0, 3328),
    "clamp": (f"stablehlo.clamp %s, %v, %s : ({S}, {V}, {S}) -> {V}", 512, 0, 2056),
    "convert": (f"stablehlo.convert %v : ({V}) -> tensor<8x32xf16>", 0, 256, 1536),
    "rounded": (f"stablehlo.reduce_precision %v, format = e5m10 : {V}", 0, 256, 2048),
    "transpose": (f"stablehlo.transpose %v, dims = [1, 0] : ({V}) -> tensor<32x8xf32>", 0, 0, 2048),
    "reverse": (f"stablehlo.reverse %v, dims = [0] : {V}", 0, 0, 2048),
    "copy": (f'"mhlo.copy"(%v) : ({V}) -> {V}', 0, 0, 2048),
    "pad": (
        f"stablehlo.pad %v, %s, low = [1, 0], high = [1, 0], interior = [0, 0] : ({V}, {S}) -> tensor<10x32xf32>",
        *(0, 0, 1024 + 4 + 1280),
    ),
    "joined": (f"stablehlo.concatenate %v, %v, dim = 0 : ({V}, {V}) -> tensor<16x32xf32>", 0, 0, 4096),
    "row": (f"stablehlo.slice %v [0:1, 0:32] : ({V}) -> tensor<1x32xf32>", 0, 0, 256),
    "picked": (
        f"stablehlo.dynamic_slice %v, %i, %i, sizes = [1, 32] : ({V}, {I32}, {I32}) -> tensor<1x32xf32>",
        *(0, 0, 256 + 8),
    ),
    "updated": (
        f"stablehlo.dynamic_update_slice %v, %row, %i, %i : ({V}, tensor<1x32xf32>, {I32}, {I32}) -> {V}",
        *(0, 0, 256 + 8),
    ),
    "dot": (
        f"stablehlo.dot %v, %transpose : ({V}, tensor<32x8xf32>) -> tensor<8x8xf32>",
        2 * 8 * 8 * 32,
        0,
        2304,
    ),
    "mhlo_dot": (
        f"""\"mhlo.dot_general"(%v, %v) {{dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [0],
        rhs_contracting_dimensions = [0]>}} : ({V}, {V}) -> tensor<32x32xf32>""",
        *(2 * 32 * 32 * 8, 0, 2048 + 4096),
    ),
    "ragged": (
        f"""\"mhlo.ragged_dot"(%v, %experts, %sizes) {{ragged_dot_dimension_numbers = #mhlo.ragged_dot<
        dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>,
        lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}}
        : ({V}, tensor<3x32x5xf32>, tensor<3xi32>) -> tensor<8x5xf32>""",
        *(2 * 8 * 32 * 5, 0, 1024 + 1920 + 12 + 160),
    ),
    "conv1d": (
        f"""stablehlo.convolution(%experts, %taps) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {{}}
        {GROUPS} : (tensor<3x32x5xf32>, tensor<3x5x7xf32>) -> tensor<3x30x7xf32>""",
        *(2 * 3 * 30 * 7 * 3 * 5, 0, 1920 + 420 + 2520),
    ),
    "transposed_conv": (
        f"""mhlo.convolution(%experts, %taps) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
        window = {{pad = [[2, 2]], lhs_dilate = [2]}}
        {GROUPS} : (tensor<3x32x5xf32>, tensor<3x5x7xf32>) -> tensor<3x65x7xf32>""",
        *(2 * 3 * 32 * 5 * 3 * 7, 0, 1920 + 420 + 5460),
    ),
    "sum": (
        f"stablehlo.reduce(%v init: %s) applies stablehlo.add across dimensions = [1] : ({V}, {S}) -> tensor<8xf32>",
        *(256 - 8, 0, 1024 + 4 + 32),
    ),
    "pool": (
        f'"stablehlo.reduce_window"(%image, %s) {ADD} {{{WINDOW}}} : ({IMAGE}, {S}) -> {POOLED}',
        192,
        0,
        1284,
    ),
    "cumsum": (
        f"""\"stablehlo.reduce_window"(%v, %s) {ADD} {{window_dimensions = array<i64: 1, 32>,
        padding = dense<[[0, 0], [31, 0]]> : tensor<2x2xi64>}} : ({V}, {S}) -> {V}""",
        *(8 * 31, 0, 2052),
    ),
    "unpool": (
        f"""\"stablehlo.select_and_scatter"(%image, %pool, %s) ({AT_LEAST}, {ADD[1:]} {{{WINDOW}}}
        : ({IMAGE}, {POOLED}, {S}) -> {IMAGE}""",
        *(64 * 4, 0, 1024 + 256 + 4 + 1024),
    ),
    "sort": (f'"stablehlo.sort"(%v) ({AT_LEAST}) {{dimension = 0 : i64}} : ({V}) -> {V}', 256 * 3, 0, 2048),
    "fusion": (
        f"""\"mhlo.fusion"(%v) ({{ ^bb0(%p: {V}): %q = mhlo.add %p, %p : {V} %r = mhlo.tanh %q : {V}
        mhlo.return %r : {V} }}) : ({V}) -> {V}""",
        *(256, 256, 2048),
    ),
    "complex": ("stablehlo.complex %v, %v : tensor<8x32xcomplex<f32>>", 0, 0, 4096),
    "kernel": (f"stablehlo.custom_call @flash(%v) : ({V}) -> {V}", None, None, None),
    "foreign": (f'"mine.magic"(%kernel) : ({V}) -> {V}', None, None, None),
}
FREE = f"""
    %f0 = stablehlo.constant dense<1.0> : {V}
    %f1 = stablehlo.iota dim = 0 : {V}
    %f2 = stablehlo.partition_id : tensor<ui32>
    %f3 = stablehlo.replica_id : tensor<ui32>
    %f4 = stablehlo.real %complex : (tensor<8x32xcomplex<f32>>) -> {V}
    %f5 = stablehlo.imag %complex : (tensor<8x32xcomplex<f32>>) -> {V}
    %f6 = "mhlo.bitcast"(%v) : ({V}) -> tensor<256xf32>
    %f7 = stablehlo.reshape %v : ({V}) -> tensor<256xf32>
    %f8 = stablehlo.custom_call @Sharding(%foreign) : ({V}) -> {V}
    %f9 = stablehlo.tuple %s, %f8 : tuple<{S}, {V}>
    %f10 = stablehlo.get_tuple_element %f9[1] : (tuple<{S}, {V}>) -> {V}
    %f11 = stablehlo.optimization_barrier %f10 : {V}
    %f12 = stablehlo.broadcast_in_dim %row, dims = [0, 1] : (tensor<1x32xf32>) -> {V}
    %last = stablehlo.add %f11, %f12 : {V}
"""


@pytest.fixture(scope="module")
def every_op(tmp_path_factory):
    body = "\n".join(f"%{name} = {case[0]}" for name, case in CASES.items())
    text = f"""func.func @main(%v: {V}, %s: {S}, %i: {I32}, %n: tensor<9xi4>, %image: {IMAGE},
        %experts: tensor<3x32x5xf32>, %sizes: tensor<3xi32>, %taps: tensor<3x5x7xf32>) -> {V} {{
        {body} {FREE} return %last : {V} }}"""
    return on_b580(read_text(tmp_path_factory.mktemp("ops"), text))


@pytest.mark.parametrize("name", CASES)
def test_rule(every_op, name):
    op = by_name(every_op)[f"%{name}"]
    assert (op.flops, op.other_ops, op.bytes) == CASES[name][1:]


def test_free_ops_are_no_nodes_but_pass_dependencies_on(every_op):
    assert list(by_name(every_op)) == [f"%{name}" for name in (*CASES, "last")]
    nodes = every_op.graph.nodes
    assert [nodes[index].name for index in nodes[-1].after] == ["%row", "%foreign"]
    assert every_op.ops[-1].bytes == 1024 + 128 + 1024


def test_unknown_ops_are_not_costed(every_op):
    assert every_op.not_costed == ("custom_call @flash", "mine.magic")
    assert every_op.partial
    assert by_name(every_op)["%kernel"].time_ns is None
    assert "custom_call @flash (1 use)" in every_op.warnings[0]


def loop(name, start, test, step, body=f"%y = stablehlo.add %x, %x : {V}"):
    """`test` compares %k with %limit, which is 10; `step` makes %next."""
    return f"""
    %{name}_start = stablehlo.constant dense<{start}> : {I32}
    %{name}:2 = stablehlo.while(%k = %{name}_start, %x = %v) : {I32}, {V}
    cond {{ %go = stablehlo.compare {test} : ({I32}, {I32}) -> tensor<i1> stablehlo.return %go : tensor<i1> }}
    do {{ {body} %next = stablehlo.{step} : {I32} stablehlo.return %next, %y : {I32}, {V} }}"""


def test_trips(tmp_path):
    inner = loop("inner", 0, "LT, %k, %limit", "add %k, %one")
    for outer_name in ("%k", "%x", "%y", "%next", "%go"):
        inner = inner.replace(outer_name, outer_name + "2")
    loops = {
        "up": (loop("up", 0, "LT, %k, %limit", "add %k, %three"), len(range(0, 10, 3))),
        "inclusive": (loop("inclusive", 1, "LE, %k, %limit", "add %one, %k"), 10),
        "down": (loop("down", 20, "GT, %k, %limit", "subtract %k, %three"), len(range(20, 10, -3))),
        "mirrored": (loop("mirrored", 4, "GT, %limit, %k", "add %k, %one"), 6),
        "until": (loop("until", 1, "NE, %k, %limit", "add %k, %three"), 3),
        "nested": (
            loop("nested", 7, "LT, %k, %limit", "add %k, %one", f"{inner} %y = stablehlo.abs %x : {V}"),
            33,
        ),
        "open": (loop("open", 0, "LT, %k, %n", "add %k, %one"), 1),
        "endless": (loop("endless", 0, "LT, %k, %limit", "subtract %k, %one"), 1),
    }
    constants = "\n".join(
        f"%{name} = stablehlo.constant dense<{n}> : {I32}"
        for name, n in (("one", 1), ("three", 3), ("limit", 10))
    )
    body = "".join(text for text, _ in loops.values()) + loop("never", 10, "LT, %k, %limit", "add %k, %one")
    result = on_b580(read_text(tmp_path, f"func.func @f(%v: {V}, %n: {I32}) {{ {constants} {body} return }}"))
    assert {op.name: op.flops for op in result.ops} == {f"%{name}": 256 * n for name, (_, n) in loops.items()}
    assert result.partial
    assert result.warnings[0].startswith("The trips of %open, %endless do not")


def test_totals_take_the_dearest_branch_and_the_floor_the_least(tmp_path):
    text = f"""func.func @main(%p: tensor<i1>, %x: {M}, %w: {M}) -> {M} {{
        %a = stablehlo.negate %x : {M}
        %b = "stablehlo.if"(%p) ({{ %0 = stablehlo.abs %a : {M} stablehlo.return %0 : {M} }},
            {{ %0 = stablehlo.dot %a, %w : ({M}, {M}) -> {M} stablehlo.return %0 : {M} }}) : (tensor<i1>) -> {M}
        return %b : {M} }}"""
    result = on_b580(read_text(tmp_path, text))
    assert (result.matrix_flops, result.floor_flops) == (2 * 256**3, 256**2)
    assert result.floor_ns == pytest.approx((2 * 4 * 256**2 + 1) / DRAM)
    assert result.critical_path == ("%a", "%b"), "the branches capture %a"
    assert "branches of %b differ" in result.warnings[0]


def test_calls_are_inlined_at_each_use(tmp_path):
    text = f"""module {{
        func.func private @square(%x: {V}) -> {V} {{ %0 = stablehlo.multiply %x, %x : {V} return %0 : {V} }}
        func.func private @declared({V}) -> {V}
        func.func @entry(%x: {V}) -> {V} {{
            %a = call @square(%x) : ({V}) -> {V}
            %b = stablehlo.composite "my.square" %a {{decomposition = @square}} : ({V}) -> {V}
            %c = call @declared(%b) : ({V}) -> {V}
            return %c : {V} }} }}"""
    result = on_b580(read_text(tmp_path, text))
    assert (result.critical_path, result.vector_flops) == (("%a/%0", "%b/%0"), 512)
    assert result.not_costed == ("call @declared",)


def test_only_touched_parts_are_compulsory(tmp_path):
    row, table = "tensor<1x256xf32>", "tensor<256xf32>"
    text = f"""func.func @main(%x: {M}, %cache: {M}, %unused: {M}, %i: {I32}) -> ({M}, {M}, {M}) {{
        %t = stablehlo.transpose %x, dims = [1, 0] : ({M}) -> {M}
        %a = stablehlo.slice %t [0:1, 0:256] : ({M}) -> {row}
        %same = stablehlo.slice %t [0:1, 0:256] : ({M}) -> {row}
        %other = stablehlo.slice %t [1:2, 0:256] : ({M}) -> {row}
        %large = stablehlo.constant dense<{[float(n) for n in range(256)]}> : {table}
        %splat = stablehlo.constant dense<1.0> : {M}
        %bias = stablehlo.reshape %large : ({table}) -> {row}
        %0 = stablehlo.add %a, %same : {row}
        %1 = stablehlo.add %other, %bias : {row}
        %2 = stablehlo.add %0, %1 : {row}
        %3 = stablehlo.dynamic_update_slice %cache, %2, %i, %i : ({M}, {row}, {I32}, {I32}) -> {M}
        return %3, %splat, %unused : {M}, {M}, {M} }}"""
    graph = read_text(tmp_path, text)
    assert graph.read_bytes == 2 * 1024 + 1024 + 4
    assert graph.write_bytes == 1024 + 256 * 1024


def test_a_gather_and_a_scatter_move_only_the_rows_that_they_touch(tmp_path):
    table, index, rows = "tensor<1000x32xf32>", "tensor<8x1xi32>", V
    text = f"""func.func @main(%table: {table}, %at: {index}, %sums: {table}) -> {table} {{
      %rows = "stablehlo.gather"(%table, %at) {{slice_sizes = array<i64: 1, 32>,
        dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0],
          start_index_map = [0], index_vector_dim = 1>}} : ({table}, {index}) -> {rows}
      %added = "stablehlo.scatter"(%sums, %at, %rows) {ADD} {{
        scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0],
          scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}} : ({table}, {index}, {rows}) -> {table}
      return %added : {table}
    }}"""
    gather, scatter = on_b580(read_text(tmp_path, text)).ops
    # Eight rows have 1,024 bytes, and their indices 32. The scatter reads the rows that it adds to.
    assert (gather.flops, gather.bytes) == (0, 2 * 1024 + 32)
    assert (scatter.flops, scatter.bytes) == (256, 3 * 1024 + 32)
