// Laying out thousands of rows is what takes time, so only the first that match are shown.
const FIRST_ROWS = 100;
const [filters, shown, more] = ["filters", "shown", "more"].map((id) => document.getElementById(id));
const heads = document.querySelectorAll("thead th");
const body = document.querySelector("tbody");
const rows = [...body.rows].map((row) => ({ row, text: row.textContent.toLowerCase() }));
const names = new Intl.Collator(undefined, { numeric: true });

function show(limit = FIRST_ROWS) {
  const words = filters.search.value.toLowerCase().split(/\s+/);
  const state = filters.querySelector(":checked").value;
  const matching = rows.filter(
    ({ row, text }) => (!state || row.dataset.state === state) && words.every((word) => text.includes(word)),
  );
  const first = matching.slice(0, limit).map(({ row }) => Object.assign(row, { hidden: false }));
  body.replaceChildren(...first);
  more.hidden = first.length === matching.length;
  const count = matching.length.toLocaleString("en");
  shown.textContent = !first.length ? "No slide matches." : more.hidden ? "" : `The first ${limit} of ${count}.`;
}

function sortBy(head) {
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const each of heads) each.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  for (const each of rows) each.key = each.row.cells[head.cellIndex]?.dataset.key;
  const areNumbers = rows.every(({ key }) => key === undefined || !Number.isNaN(Number(key)));
  const compare = areNumbers ? (a, b) => a - b : names.compare;
  // A slide without a value comes last, whichever way the rest run.
  rows.sort(({ key: a }, { key: b }) =>
    a === undefined || b === undefined ? (a === undefined) - (b === undefined) : sign * compare(a, b),
  );
  show();
}

for (const head of heads) head.addEventListener("click", () => sortBy(head));
filters.addEventListener("input", () => show());
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => show(Infinity));
addEventListener("beforeprint", () => show(Infinity));
sortBy(heads[0]);
