"""gdb pretty-printers for libclonal's handles and tables. Load them with `source`.

They read memory through the library's debug information and call nothing, so they are safe on a
handle that is not yet initialised, and work on a core file.
"""

import gdb
import gdb.printing

MOST_SHOWN = 10  # Rows, samples or files; it also bounds the work on a stray pointer.
MOST_CELLS = 101  # The normal cells and the most clones; far more than a table's columns.
MISSING_INTEGER = -(2**63)


def text(pointer):
    return pointer.string("utf-8", "replace")


def quoted(pointer):
    """Users' names must not be able to drive the terminal."""
    return repr(text(pointer))


def name_at(names, number):
    return quoted(names["text"]["bytes"] + names["starts"][number])


def first(count, most=MOST_SHOWN):
    return range(min(int(count), most))


def abridged(cells, count):
    return "{" + ", ".join(cells + ["..."] * (len(cells) < count)) + "}"


def describe_model(model):
    table = gdb.lookup_static_symbol("SETTINGS").value()
    given = [
        (text(table[i]["name"]), quoted(model["given"][i]))
        for i in range(table.type.range()[1] + 1)
        if model["given"][i]
    ]
    return "the defaults" + (", except" if given else ""), given


def describe_dataset(dataset):
    sources = [dataset["sources"][i] for i in first(dataset["source_count"])]
    return (
        f"{int(dataset['row_count'])} rows and {int(dataset['segment_count'])} segments",
        [(name_at(dataset["labels"], each["name"]), text(each["format"])) for each in sources],
    )


def describe_sampler(sampler):
    glance, tumour = sampler["glance"], sampler["problem"]["tumour"]
    width = int(glance["fit"]["clones"]) + 1
    prevalences = []
    for i in first(0 if sampler["broken"] else tumour["sample_count"]):
        sample = int(sampler["places"][i])
        row = [
            f"{float(glance['fit']['phi'][sample * width + k]):.4f}"
            for k in first(width, MOST_CELLS)
        ]
        prevalences.append((quoted(tumour["samples"][sample]), abridged(row, width)))
    return (
        f"{text(glance['stage'])}, {float(glance['progress']):.0%}, {width - 1} clones, "
        f"log-likelihood {float(glance['log_likelihood']):.2f}",
        prevalences,
    )


def describe_cohort(cohort):
    study, stage = cohort["study"], str(cohort["stage"]).removeprefix("COHORT_").lower()
    return (
        f"{int(study['tumour_count'])} tumours, {int(study['gene_count'])} genes, {stage}, "
        f"iteration {int(cohort['iteration'])}",
        [(name, f"{float(cohort[name]):.2f}") for name in ("log_likelihood", "objective")],
    )


def describe_cell(column, row):
    kind = str(column["type"])
    if kind == "CLONAL_TYPE_REAL":
        return f"{float(column['reals'][row]):.6g}"
    if kind == "CLONAL_TYPE_INTEGER":
        value = int(column["integers"][row])
        return "NA" if value == MISSING_INTEGER else str(value)
    code = int(column["codes"][row])
    return "NA" if code < 0 else name_at(column["levels"], code)


def describe_table(table):
    rows = int(table["row_count"])
    columns = [table["columns"][i] for i in first(table["column_count"], MOST_CELLS)]
    return f"{rows} rows", [
        (quoted(each["name"])[1:-1], abridged([describe_cell(each, i) for i in first(rows)], rows))
        for each in columns
    ]


DESCRIBERS = {
    "clonal_model": describe_model,
    "clonal_dataset": describe_dataset,
    "clonal_sampler": describe_sampler,
    "clonal_cohort": describe_cohort,
    "clonal_table": describe_table,
}


class Printer:
    def __init__(self, headline, fields):
        self.headline, self.fields = headline, fields

    def to_string(self):
        return self.headline

    def children(self):
        return iter(self.fields)


def libclonal(value):
    """Handles are pointers. NULL, or one that cannot be read, prints as an address."""
    kind = value.type.strip_typedefs()
    name = kind.target().strip_typedefs().tag if kind.code == gdb.TYPE_CODE_PTR else None
    if name not in DESCRIBERS:
        return None
    try:
        headline, fields = DESCRIBERS[name](value.dereference())
        return Printer(f"{name} {int(value):#x}: {headline}", fields)
    except gdb.error:
        return None


gdb.printing.register_pretty_printer(None, libclonal, replace=True)
