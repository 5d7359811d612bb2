import { useState } from "react"
import { Button, Form } from "../../kit"
import { Receipt } from "./Receipt"
import type { Bench } from "./results"
import { useResult } from "./useResult"

const [ROWS, NONE, EMPTY] = ["(rows)", "(none)", "(empty)"]

interface Built {
  receipt: string
  /** What was asked for. Its `where` holds every press so far. */
  breakdown: Record<"by" | "split" | "where", string>
}

/** A chart without SQL. Pressing a mark narrows to it, and splits it by the next column. */
export function Builder({ table, profile }: Bench) {
  const [result, run] = useResult<Built>("data breakdown")
  const [trail, setTrail] = useState<{ column: string; value: string }[]>([])
  const [first, setFirst] = useState({})
  const { measure = [], time = [], group = [] } = profile.details.roles
  const groups = [...time, ...group]

  function begin(given: object) {
    setFirst(given)
    setTrail([])
    return run({ table: table.id, ...given })
  }

  const next = [...group, ...time].find(
    (name) => name !== result?.breakdown.by && !trail.some(({ column }) => column === name),
  )
  function drill(column: string, value: string) {
    setTrail([...trail, { column, value }])
    const narrowed = { only: column, equals: value === EMPTY ? "" : value, by: next, split: "" }
    run({ ...first, table: table.id, where: result?.breakdown.where, ...narrowed })
  }

  return (
    <>
      <Form
        verb="Draw"
        fields={{
          measure: { label: "Take the", options: ["sum", "avg", "median", "min", "max", "count"] },
          of: { label: "Of", options: [...measure.toReversed(), ROWS] },
          by: { label: "By", options: [...groups, NONE] },
          split: { label: "Split by", options: [NONE, ...group] },
          per: time.length
            ? { label: "Dates per", options: ["month", "day", "week", "quarter", "year"] }
            : undefined,
        }}
        onSubmit={({ of, by, split, measure, per }) =>
          begin({
            per,
            by: by === NONE ? "" : by,
            split: split === NONE ? "" : split,
            ...(of !== ROWS && { of, measure }),
          })
        }
      />
      {trail.length > 0 && (
        <div className="notice busy">
          <p>
            Only where {trail.map(({ column, value }) => `${column} is ${value}`).join(" and ")}
          </p>
          <Button onClick={() => begin(first)}>Show all</Button>
        </div>
      )}
      {result && next && !trail.length && (
        <p className="muted small">Press a label or a mark to split it by {next}.</p>
      )}
      {result && (
        <Receipt key={result.receipt} id={result.receipt} onPick={next ? drill : undefined} />
      )}
    </>
  )
}
