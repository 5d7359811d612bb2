import { Fragment, useMemo } from "react"
import { Scroller } from "./parts"
import { type Line, paired, parse } from "./patch"
import { inOrder } from "./words"
import "./diff.css"

const SIGNS: Partial<Record<Line["kind"], string>> = { removed: "−", added: "+", same: " " }

/** A unified diff. With `sides`, the two versions stand side by side under those titles. */
export function Diff({ patch, sides }: { patch: string; sides?: [string, string] }) {
  const lines = useMemo(() => parse(inOrder(patch)), [patch])
  if (!sides)
    return (
      <Scroller className="diff">
        {lines.map((line, index) => (
          <Row key={index} line={line} number={line.new ?? line.old} />
        ))}
      </Scroller>
    )
  const isOneFile = lines.map(({ kind }) => kind).lastIndexOf("file") === 0
  return (
    <Scroller className="diff sides">
      <div className="side">{sides[0]}</div>
      <div className="side">{sides[1]}</div>
      {paired(isOneFile ? lines.slice(1) : lines).map(([left, right], index) => (
        <Fragment key={index}>
          {left ? <Row line={left} number={left.old} /> : <div />}
          {right ? right.kind in SIGNS && <Row line={right} number={right.new} /> : <div />}
        </Fragment>
      ))}
    </Scroller>
  )
}

function Row({ line: { kind, text }, number }: { line: Line; number?: number }) {
  if (!(kind in SIGNS)) return <div className={`whole ${kind}`}>{text}</div>
  return (
    <div className={`line ${kind}`}>
      <span className="at">{number}</span>
      <span className="sign">{SIGNS[kind]}</span>
      <span>{text}</span>
    </div>
  )
}

/** A command's preview, word for word. It indents what it quotes, a diff included. */
export function Preview({ text, sides }: { text: string; sides?: [string, string] }) {
  return (
    <div className="preview">
      {text
        .split(/^( {2}--- .*\n {2}\+\+\+ .*(?:\n {2}.*)*)\n?/m)
        .map((part, index) =>
          index % 2 ? (
            <Diff key={index} patch={part.replace(/^ {2}/gm, "")} sides={sides} />
          ) : (
            part && <Prose key={index} text={part.trimEnd()} />
          ),
        )}
    </div>
  )
}

function Prose({ text }: { text: string }) {
  return (
    <div>
      {text.split("\n").map((line, index) => {
        const words = inOrder(line).trimStart()
        const indent = line.length - words.length
        const kind = indent < 4 ? "" : { "+": "added", "-": "removed" }[words.charAt(0)]
        return (
          <p
            key={index}
            className={`${indent ? "quoted" : ""} ${kind ?? ""}`}
            style={{ marginLeft: `${indent / 2}em` }}
          >
            {words}
          </p>
        )
      })}
    </div>
  )
}
