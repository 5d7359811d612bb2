import { type CSSProperties, useState } from "react"
import { Label } from "./Label"
import { colour, figure, type PlotProps, short } from "./values"

export function Donut(props: PlotProps) {
  const [pointed, setPointed] = useState<number>()
  const values = props.series[0]?.values.map((value) => value ?? 0) ?? []
  const sum = (some: number[]) => some.reduce((a, b) => a + b, 0)
  const share = (value: number) => (100 * value) / (sum(values) || 1)
  const point = (at: number) => ({
    onPointerEnter: () => setPointed(at),
    onPointerLeave: () => setPointed(undefined),
  })
  return (
    <div className="donut">
      <svg viewBox="-50 -50 100 100" aria-hidden="true">
        {values.map((value, at) => (
          <circle
            key={at}
            r={38}
            pathLength={100}
            transform={`rotate(${3.6 * share(sum(values.slice(0, at))) - 90})`}
            strokeDasharray={`${share(value)} 100`}
            strokeWidth={at === pointed ? 23 : 18}
            style={{ stroke: colour(at) }}
            {...point(at)}
          />
        ))}
        <text dy="0.35em">{short(values[pointed ?? -1] ?? sum(values))}</text>
      </svg>
      <ul>
        {values.map((value, at) => (
          <li key={at} {...point(at)}>
            <i style={{ "--mark": colour(at) } as CSSProperties} />
            <Label {...props} at={at} />
            <span className="amounts">{figure(value)}</span>
            <span className="amounts muted">{share(value).toFixed(1)}%</span>
          </li>
        ))}
      </ul>
    </div>
  )
}
