import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Button, Chart, type ChartValue, Choice, Loading, sentence } from "../../kit"

export interface Mark {
  column: string
  value: string
}

/** Told what a pressed mark stands for. A heatmap's cell has two columns. */
export type Picked = (marks: Mark[]) => void

interface Charted {
  chart: ChartValue
  kinds: string[]
  groups: string[]
  /** The column that names the series. */
  split: string
  /** The label of the mark that sums the smaller groups. */
  rest: string
}

/** A receipt's chart, in any kind that fits it. A result that fits none has only its table. */
export function Plot({ receipt, onPick }: { receipt: string; onPick?: Picked }) {
  const act = useAct()
  const [kind, setKind] = useState<string>()
  const { data, error } = useCommand<Charted>(
    "data chart",
    { receipt, kind },
    { once: true, keep: true },
  )
  if (!data) return error ? null : <Loading />
  const {
    chart,
    kinds,
    split,
    rest,
    groups: [group, ...others],
  } = data
  function pick(at: number, series?: string) {
    const value = String(chart.x?.[at])
    const second = split && series ? [{ column: split, value: series }] : []
    if (group && value !== rest) onPick?.([{ column: group, value }, ...second])
  }
  const save = () => act("data chart", { receipt, kind }, { download: `${receipt}.png` })
  return (
    <Chart
      chart={chart}
      onPick={onPick && group && !others.length ? pick : undefined}
      aside={
        <>
          <Choice
            label="Kind of chart"
            value={kind ?? chart.kind}
            options={kinds.map((one) => [one, sentence(one)])}
            onChange={setKind}
          />
          <Button onClick={save}>↓ PNG</Button>
        </>
      }
    />
  )
}
