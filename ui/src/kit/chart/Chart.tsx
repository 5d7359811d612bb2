import { type CSSProperties, type ReactNode, useState } from "react"
import { useWidth } from "../useWidth"
import { Bars } from "./Bars"
import { Donut } from "./Donut"
import { Heatmap } from "./Heatmap"
import { Plane } from "./Plane"
import { type ChartValue, colour, figure, type PlotProps, textWidth } from "./values"
import "./chart.css"

interface Props {
  chart: ChartValue
  onPick?: PlotProps["onPick"]
  /** Controls, beside the title. */
  aside?: ReactNode
}

export function Chart({ chart, onPick, aside }: Props) {
  const [frame, width] = useWidth()
  const [off, setOff] = useState<number[]>([])
  const { kind, title, x = [], tiles, references = [], caption } = chart
  const all = (chart.series ?? []).map((series, at) => ({ ...series, colour: colour(at) }))
  const series = all.filter((_, at) => !off.includes(at))
  const Plot = plotFor(chart, width)
  const toggle = (at: number) =>
    setOff(off.includes(at) ? off.filter((o) => o !== at) : [...off, at])
  const named = all.length > 1 && kind !== "heatmap" ? all : []
  return (
    <figure className="chart stack" aria-label={title}>
      <div className="row spread">
        <h3 dir="auto">{title}</h3>
        {aside && <div className="row">{aside}</div>}
      </div>
      {tiles && <Tiles tiles={tiles} />}
      <div ref={frame}>
        {width > 0 && x.length > 0 && <Plot {...{ chart, x, series, width, onPick }} />}
      </div>
      {named.length + references.length > 0 && (
        <div className="legend row">
          {named.map(({ name, colour }, at) => (
            <button
              key={at}
              type="button"
              aria-pressed={!off.includes(at)}
              onClick={() => toggle(at)}
            >
              <i style={{ "--mark": colour } as CSSProperties} />
              {name}
            </button>
          ))}
          {references.map(({ label, value }, at) => (
            <span key={at}>
              <i className={`rule rule-${at % 2}`} />
              {label} ({figure(value)})
            </span>
          ))}
        </div>
      )}
      {caption && <figcaption className="muted small">{caption}</figcaption>}
    </figure>
  )
}

export function Tiles({ tiles }: { tiles: NonNullable<ChartValue["tiles"]> }) {
  return (
    <dl className="tiles">
      {tiles.map(({ label, value }, at) => (
        <div key={at}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}

/** Columns whose names do not fit below them lie on their side, unless they run through time. */
function plotFor({ kind, x = [] }: ChartValue, width: number) {
  const cramped = x.some((label) => textWidth(String(label)) + 6 > (width - 50) / x.length)
  const named = x.some((label) => !/^\d{4}/.test(String(label)))
  if (kind === "bar" || (kind === "column" && cramped && named && x.length <= 40)) return Bars
  return kind === "donut" ? Donut : kind === "heatmap" ? Heatmap : Plane
}
