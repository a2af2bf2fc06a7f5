"""Reading the operator graphs that a dataset can put on top of its select."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter

from lintage.model import Model
from lintage.model.design import QueryOutput, QueryStep
from lintage.platforms.elevata.containers import Repository
from lintage.platforms.elevata.tables import Row, TargetDataset


class _Node(Row):
    table = "query_node"
    target_dataset_id: int
    node_type: str
    name: str | None


class _Select(Row):
    table = "query_select_node"
    node_id: int


class _Union(_Select):
    table = "query_union_node"


class _Window(_Select):
    table = "query_window_node"
    input_node_id: int | None


class _Aggregate(_Window):
    table = "query_aggregate_node"
    mode: str | None


class _GroupKey(Row):
    table = "query_aggregate_node_group_key"
    aggregate_node_id: int
    input_column_name: str | None
    output_name: str | None


class _Measure(_GroupKey):
    table = "query_aggregate_measure"
    function: str | None
    order_by_id: int | None


class _UnionOutput(Row):
    table = "query_union_output_column"
    union_node_id: int
    output_name: str | None


class _Branch(Row):
    table = "query_union_branch"
    union_node_id: int
    input_node_id: int


class _Mapping(Row):
    table = "query_union_branch_mapping"
    branch_id: int
    output_column_id: int
    input_column_name: str | None


class _WindowColumn(Row):
    table = "query_window_column"
    window_node_id: int
    output_name: str | None
    function: str | None
    order_by_id: int | None
    partition_by_id: int | None
    active: bool


class _Argument(Row):
    table = "query_window_column_arg"
    window_column_id: int
    ordinal_position: int
    arg_type: str
    column_name: str | None
    int_value: int | None

    @property
    def value(self) -> str | int | None:
        """A column's name, or a number. None for any other kind of argument."""
        if self.arg_type == "column":
            return self.column_name or ""
        return self.int_value if self.arg_type == "int" else None


class _OrderItem(Row):
    table = "order_by_item"
    order_by_id: int
    input_column_name: str


class _PartitionItem(Row):
    table = "partition_by_item"
    partition_by_id: int
    input_column_name: str


def read_query_trees(
    repository: Repository, targets: Sequence[TargetDataset], models: Mapping[int, Model]
) -> None:
    nodes = repository.rows(_Node)
    steps = _StepReader(repository, nodes).read() if nodes else {}
    for row in nodes:
        steps[row.id].owner = models[row.target_dataset_id]
    for target in targets:
        # SQL is built from the head. The root is the select at the bottom.
        ends = dict.fromkeys([target.query_head_id, target.query_root_id])
        models[target.id].query = tuple(steps[end] for end in ends if end is not None)


class _StepReader:
    def __init__(self, repository: Repository, nodes: Sequence[_Node]) -> None:
        self._rows = repository.rows
        self._steps = {
            row.id: QueryStep(row.name or f"#{row.id}", row.node_type.lower(), defined=False)
            for row in nodes
        }
        self._orders: dict[int, list[str]] = defaultdict(list)
        for item in self._rows(_OrderItem):
            self._orders[item.order_by_id].append(item.input_column_name)

    def read(self) -> dict[int, QueryStep]:
        for row in self._rows(_Select):
            self._define(row, "select")
        self._read_aggregates()
        self._read_unions()
        self._read_windows()
        return self._steps

    def _define(self, row: _Select, kind: str) -> QueryStep:
        """The step that a row of details describes, or a throwaway one if the row is outdated."""
        step = self._steps[row.node_id]
        if step.kind != kind:  # Details left over from when the node was of another kind.
            return QueryStep(step.name, kind)
        step.defined = True
        if isinstance(row, _Window) and row.input_node_id is not None:
            step.inputs.append(self._steps[row.input_node_id])
        return step

    def _order_columns(self, order_id: int | None) -> list[str] | None:
        return None if order_id is None else self._orders[order_id]

    def _read_aggregates(self) -> None:
        steps = {}
        for row in self._rows(_Aggregate):
            steps[row.id] = self._define(row, "aggregate")
            steps[row.id].grouped = row.mode != "global"
        for key in self._rows(_GroupKey):
            column = key.input_column_name or ""
            output = QueryOutput(key.output_name or column, None, [column])
            steps[key.aggregate_node_id].outputs.append(output)
        for measure in self._rows(_Measure):
            function = (measure.function or "").upper()
            order = self._order_columns(measure.order_by_id)
            output = QueryOutput(measure.output_name or "", function, order_by=order)
            if measure.input_column_name:
                output.arguments.append(measure.input_column_name)
            steps[measure.aggregate_node_id].outputs.append(output)

    def _read_unions(self) -> None:
        steps = {row.id: self._define(row, "union") for row in self._rows(_Union)}
        names = {}
        for output in self._rows(_UnionOutput):
            names[output.id] = output.output_name or ""
            steps[output.union_node_id].outputs.append(QueryOutput(names[output.id]))
        # For each branch, its pairs of an output column and the input column that fills it.
        pairs: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for row in self._rows(_Mapping):
            pairs[row.branch_id].append((names[row.output_column_id], row.input_column_name or ""))
        for branch in self._rows(_Branch):
            steps[branch.union_node_id].inputs.append(self._steps[branch.input_node_id])
            steps[branch.union_node_id].mappings.append(pairs[branch.id])

    def _read_windows(self) -> None:
        steps = {row.id: self._define(row, "window") for row in self._rows(_Window)}
        partitions: dict[int, list[str]] = defaultdict(list)
        for item in self._rows(_PartitionItem):
            partitions[item.partition_by_id].append(item.input_column_name)
        arguments: dict[int, list[str | int | None]] = defaultdict(list)
        for argument in sorted(self._rows(_Argument), key=attrgetter("ordinal_position")):
            arguments[argument.window_column_id].append(argument.value)
        for row in self._rows(_WindowColumn):
            if not row.active:
                continue
            function = (row.function or "").upper()
            output = QueryOutput(row.output_name or "", function, arguments[row.id])
            output.order_by = self._order_columns(row.order_by_id)
            if row.partition_by_id is not None:
                output.partition_by = partitions[row.partition_by_id]
            steps[row.window_node_id].outputs.append(output)
