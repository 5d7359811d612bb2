import { Fragment, useState } from "react"
import { useAct, useCommand } from "../../api"
import { Ago, Badge, Button, Empty, List, Loaded, Split, type Time } from "../../kit"
import { Receipt } from "./Receipt"

interface Figure {
  text: string
  start: number
  end: number
  reason: string
  receipt?: string
}

interface Answer {
  id: number
  time: Time
  question: string
  text: string
  numbers: Figure[]
  receipts: string[]
  verdict: keyof typeof VERDICTS
}

const PAGE = 20
const VERDICTS = {
  ready: ["good", "all traced"],
  caveats: ["warn", "traced, with caveats"],
  revise: ["bad", "needs revision"],
} as const

export function Answers() {
  const [last, setLast] = useState(PAGE)
  const [open, setOpen] = useState<string>()
  const query = useCommand<{ answers: Answer[] }>("data answers", { last }, { keep: true })
  const answers = query.data?.answers ?? []
  const shown = answers.find(({ id }) => `${id}` === open) ?? answers[0]
  return (
    <Loaded query={query}>
      {() =>
        shown ? (
          <Split
            open={open}
            onClose={() => setOpen(undefined)}
            detail={<Traced key={shown.id} {...shown} />}
          >
            <List
              label="Answers"
              items={answers}
              id={({ id }) => `${id}`}
              current={`${shown.id}`}
              onOpen={setOpen}
            >
              {({ question, text, time, verdict }) => (
                <>
                  <b className="clipped">{question}</b>
                  <span className="clipped muted">{text.slice(0, 200)}</span>
                  <span className="row spread muted small">
                    <Badge tone={VERDICTS[verdict][0]}>{VERDICTS[verdict][1]}</Badge>
                    <Ago time={time} />
                  </span>
                </>
              )}
            </List>
            {answers.length >= last && (
              <div className="row">
                <Button onClick={() => setLast(last * 2)}>Show older</Button>
              </div>
            )}
          </Split>
        ) : (
          <Empty title="No answers yet">
            <p>
              Ask the agent about a spreadsheet. Each number in its answer is then linked here to
              the query that it came from.
            </p>
          </Empty>
        )
      }
    </Loaded>
  )
}

function Traced({ id, question, text, numbers, receipts }: Answer) {
  const act = useAct()
  const [chosen, setChosen] = useState<Figure>()
  const receipt = chosen?.receipt ?? receipts[0]
  // The offsets count characters, where a string's own indices count halves of some.
  const letters = [...text]
  const between = (start = 0, end?: number) => letters.slice(start, end).join("")
  const ordered = numbers.toSorted((a, b) => a.start - b.start)
  const report = () =>
    act(
      "data report",
      { receipts, findings: text, title: question.slice(0, 120) },
      { download: `answer-${id}.html` },
    )
  return (
    <>
      <div className="row spread">
        <h3 dir="auto">{question.slice(0, 300)}</h3>
        {receipt && <Button onClick={report}>↓ Report</Button>}
      </div>
      <p className="answer words" dir="auto">
        {ordered.map((figure, at) => (
          <Fragment key={at}>
            {between(ordered[at - 1]?.end, figure.start)}
            {figure.receipt ? (
              <button
                type="button"
                className="good"
                title={figure.reason}
                aria-pressed={figure === chosen}
                onClick={() => setChosen(figure)}
              >
                {figure.text}
                <sup>{figure.receipt}</sup>
              </button>
            ) : (
              <mark className="bad">{figure.text}</mark>
            )}
          </Fragment>
        ))}
        {between(ordered.at(-1)?.end)}
      </p>
      {ordered.map(
        ({ text, reason, receipt }, at) =>
          !receipt && <p key={at} className="notice bad">{`${text} is not traced: ${reason}`}</p>,
      )}
      {chosen?.reason && <p className="notice good">{`${chosen.text}: ${chosen.reason}`}</p>}
      {receipt && <Receipt key={receipt} id={receipt} />}
    </>
  )
}
