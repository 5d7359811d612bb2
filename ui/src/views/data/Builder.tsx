import { useRef } from "react"
import { useAct } from "../../api"
import { Button } from "../../kit"
import { KeptForm } from "./KeptForm"
import type { Mark } from "./Plot"
import { Receipt } from "./Receipt"
import { type Bench, groupings } from "./results"
import { useKept } from "./useResult"

const [ROWS, NONE, EMPTY] = ["(rows)", "(none)", "(empty)"]

interface Built {
  receipt: string
  /** What was asked for. Its `where` holds every press so far. */
  breakdown: Record<"by" | "split" | "where", string>
}

/** Kept as one, so that the words above a chart are always those of its figures. */
interface Drawn {
  form: object
  trail: Mark[]
  result: Built
}

/** A chart without SQL. Pressing a mark narrows to it, and splits it by the next column. */
export function Builder({ table, profile }: Bench) {
  const act = useAct()
  const [drawn, setDrawn] = useKept<Drawn | undefined>("chart", undefined)
  const latest = useRef(0)
  const { form: first = {}, trail = [], result } = drawn ?? {}
  const { measure = [], time = [], group = [], label = [] } = profile.details.roles
  const groups = groupings(profile)
  const build = (given: object) =>
    act<Built>("data breakdown", { table: table.id, ...given }, { quiet: true })

  async function begin(form: object) {
    const turn = ++latest.current
    const result = await build(form)
    if (turn === latest.current) setDrawn(result && { form, trail: [], result })
  }

  const used = [result?.breakdown.by, ...trail.map(({ column }) => column)]
  const nextAfter = (marks: Mark[]) =>
    [...group, ...time, ...label].find(
      (name) => !used.includes(name) && !marks.some(({ column }) => column === name),
    )
  const next = nextAfter([])

  /** Of two quick presses on one chart, the later holds. */
  async function drill(marks: Mark[]) {
    const turn = ++latest.current
    let narrowed = result
    for (const { column, value } of marks) {
      const only = { only: column, equals: value === EMPTY ? "" : value }
      const rest = { by: nextAfter(marks) ?? "", split: "", where: narrowed?.breakdown.where }
      narrowed = await build({ ...first, ...only, ...rest })
      if (!narrowed || turn !== latest.current) return
    }
    if (narrowed) setDrawn({ form: first, trail: [...trail, ...marks], result: narrowed })
  }

  return (
    <>
      <KeptForm
        verb="Draw"
        fields={{
          measure: { label: "Take the", options: ["sum", "avg", "median", "min", "max", "count"] },
          of: { label: "Of", options: [...measure.toReversed(), ROWS] },
          by: { label: "By", options: [...groups, NONE] },
          split: { label: "Split by", options: [NONE, ...groups] },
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
