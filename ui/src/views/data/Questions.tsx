// Forms that ask something of a table, each with its result below.
import { Form } from "../../kit"
import { Findings } from "./Findings"
import { Receipt } from "./Receipt"
import type { Analysis, Bench, Opened } from "./results"
import { useResult } from "./useResult"

export function TwoSides({ command, table, profile }: Bench & { command: "drivers" | "compare" }) {
  const [result, run] = useResult<Analysis>(`data ${command}`)
  const { measure = [], time = [], group = [] } = profile.details.roles
  const why = command === "drivers"
  return (
    <>
      <p className="muted">
        {why
          ? "Why did a figure move between two periods or groups?"
          : "Do two groups differ by more than chance?"}
      </p>
      <Form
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
            options: why ? [...time, ...group] : [...group, ...time],
          },
          a: { label: "Side A", hint: why ? "month before" : "one value" },
          b: { label: "Side B", hint: why ? "last full month" : "the rest" },
        }}
        onSubmit={(given) => run({ table: table.id, ...given })}
      />
      {result && <Findings of={result} open={(at) => (why ? at === 2 : at < 2)} />}
    </>
  )
}

export function Versions({ table, others }: { table: Opened; others: Opened[] }) {
  const [result, run] = useResult<Analysis>("data diff")
  return (
    <>
      <Form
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

export function Query({ table: { path, part, options } }: { table: Opened }) {
  const [result, run] = useResult<{ receipt: string }>("data query")
  return (
    <>
      <Form
        verb="Run"
        fields={{
          sql: {
            label: "One SELECT, on the table t",
            value: "SELECT * FROM t LIMIT 20",
            required: true,
            code: true,
          },
        }}
        onSubmit={({ sql }) => run({ ...options, file: path, sheet: part || undefined, sql })}
      />
      {result && <Receipt key={result.receipt} id={result.receipt} />}
    </>
  )
}
