// Forms that ask something of a table, each with its result below.
import { Findings } from "./Findings"
import { KeptForm } from "./KeptForm"
import { Receipt } from "./Receipt"
import { type Analysis, type Bench, groupings, type Opened, type Profile } from "./results"
import { useKept, useResult } from "./useResult"

export function TwoSides({ command, table, profile }: Bench & { command: "drivers" | "compare" }) {
  const [result, run] = useResult<Analysis>(`data ${command}`)
  const { measure = [], time = [], group = [] } = profile.details.roles
  const why = command === "drivers"
  const columns = [...new Set([...(why ? time : group), ...groupings(profile)])]
  const [by, setBy] = useKept(`form ${command} by`, columns[0] ?? "")
  const hints = sidesOf(profile, by)
  return (
    <>
      <p className="muted">
        {why
          ? "Why did a figure move between two periods or groups?"
          : "Do two groups differ by more than chance?"}
      </p>
      <KeptForm
        verb={why ? "Find drivers" : "Compare"}
        fields={{
          metric: {
            label: "Column or SQL",
            value: measure.at(-1),
            required: !why,
            hints: measure,
          },
          by: {
            label: "Between values of",
            options: columns,
          },
          a: { label: "Side A", hint: why ? "month before" : "one value", hints },
          b: { label: "Side B", hint: why ? "last full month" : "the rest", hints },
        }}
        onChange={(values) => setBy(values.by ?? by)}
        onSubmit={(given) => run({ table: table.id, ...given })}
      />
      {result && <Findings of={result} open={(at) => (why ? at === 2 : at < 2)} />}
    </>
  )
}

/** A column's values or, for dates, its latest months and its years. */
function sidesOf({ rows, groups, details }: Profile, column: string) {
  const [first = 0, last = 0] = (rows.find(([name]) => name === column)?.slice(5, 7) ?? [])
    .map(String)
    .map((text) => text.split("-").map(Number))
    .map(([year = 0, month = 1]) => year * 12 + month - 1)
  const back = (count: number, most: number) =>
    Array.from({ length: Math.min(count + 1, most) }, (_, at) => at)
  const year = (months: number) => Math.floor(months / 12)
  const years = back(year(last) - year(first), 30).map((at) => `${year(last) - at}`)
  if (!details.roles.time?.includes(column)) return groups?.[column.toLowerCase()] ?? years
  const months = back(last - first, 36).map(
    (at) => `${year(last - at)}-${`${((last - at) % 12) + 1}`.padStart(2, "0")}`,
  )
  return [...months, ...years]
}

export function Versions({ table, others }: { table: Opened; others: Opened[] }) {
  const [result, run] = useResult<Analysis>("data diff")
  return (
    <>
      <KeptForm
        verb="Compare versions"
        fields={{
          old: { label: "The earlier file", required: true, hints: others.map(({ path }) => path) },
          key: { label: "Key column", hint: "found by itself" },
        }}
        onSubmit={({ old, key }) => run({ table: table.id, old, key: key ? [key] : [] })}
      />
      {result && <Findings of={result} open={() => true} />}
    </>
  )
}

export function Query({ table: { path, part, options } }: Bench) {
  const [result, run] = useResult<{ receipt: string }>("data query")
  return (
    <>
      <KeptForm
        verb="Run"
        fields={{
          sql: {
            label: "One SELECT, on the table t",
            value: "SELECT * FROM t LIMIT 20",
            required: true,
            code: true,
          },
        }}
        onSubmit={({ sql }) =>
          run({ ...options, file: path, sheet: options.sheet ?? (part || undefined), sql })
        }
      />
      {result && <Receipt key={result.receipt} id={result.receipt} />}
    </>
  )
}
