import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Button, Chart, type ChartValue, Choice, Loading, sentence } from "../../kit"

/** Told the column and the value of a mark that is pressed. */
export type Picked = (column: string, value: string) => void

/** A receipt's chart, in any kind that fits it. A result that fits none has only its table. */
export function Plot({ receipt, onPick }: { receipt: string; onPick?: Picked }) {
  const act = useAct()
  const [kind, setKind] = useState<string>()
  const { data, error } = useCommand<{ chart: ChartValue; kinds: string[]; groups: string[] }>(
    "data chart",
    { receipt, kind },
    { once: true, keep: true },
  )
  if (!data) return error ? null : <Loading />
  const {
    chart,
    kinds,
    groups: [group, ...others],
  } = data
  const pick =
    onPick && group && !others.length
      ? (at: number) => onPick(group, String(chart.x?.[at]))
      : undefined
  const save = () => act("data chart", { receipt, kind }, { download: `${receipt}.png` })
  return (
    <Chart
      chart={chart}
      onPick={pick}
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
