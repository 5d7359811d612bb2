import { Fragment, type ReactNode } from "react"
import { inOrder } from "./words"

export type Tone = "good" | "warn" | "bad" | "busy" | "plain"

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>
}

interface Titled {
  title: string
  /** Badges and buttons, beside the title. */
  aside?: ReactNode
  children?: ReactNode
}

/** `named`: the title is someone's own words, whose letter case no theme may change. */
export function Section({ title, named, aside, children }: Titled & { named?: boolean }) {
  return (
    <section className="stack" aria-label={title}>
      <div className="row spread">
        <h2 dir="auto" className={named ? "named" : undefined}>
          {title}
        </h2>
        {aside && <div className="row">{aside}</div>}
      </div>
      {children}
    </section>
  )
}

export function Card({ title, aside, children }: Titled) {
  return (
    <article className="card stack" aria-label={title}>
      <div className="row spread">
        <h3 dir="auto">{title}</h3>
        {aside && <div className="row">{aside}</div>}
      </div>
      {children}
    </article>
  )
}

/** Someone's words, with their line breaks. */
export function Text({ children }: { children: ReactNode }) {
  return (
    <p className="words" dir="auto">
      {children}
    </p>
  )
}

/** What may scroll, which the keyboard must then be able to reach. */
export function Scroller(props: { className: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: for the arrow keys
    <div className={`scroller ${props.className}`} tabIndex={0}>
      {props.children}
    </div>
  )
}

/** `fromEnd` opens it at its last line, where a command says how it went. */
export function Code({ children, fromEnd }: { children: string; fromEnd?: boolean }) {
  return (
    <Scroller className={fromEnd ? "code from-end" : "code"}>
      <pre>{inOrder(children)}</pre>
    </Scroller>
  )
}

/** Labelled values. One that is absent or false is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  )
}

/** Shares of a whole, as one bar. */
export function Meter(props: { label: string; of: number; parts: (readonly [Tone, number])[] }) {
  return (
    <span className="meter" role="img" aria-label={props.label}>
      {props.parts.map(([tone, size], index) => (
        <span
          key={index}
          className={tone}
          style={{ width: `${(100 * size) / (props.of || 1)}%` }}
        />
      ))}
    </span>
  )
}
