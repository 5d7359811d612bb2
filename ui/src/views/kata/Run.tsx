import { useState } from "react"
import { type Outcome, useAct } from "../../api"
import { Button, Code, Form } from "../../kit"
import type { Kata } from "./kata"

interface Report {
  steps: { step: string; tool: string; output: string; checks?: string }[]
  resumable?: boolean
}

/** Runs it now, or gives it a schedule, with the same inputs. */
export function Run({ kata: { name, input_schema, schedule } }: { kata: Kata }) {
  const act = useAct()
  const [report, setReport] = useState<Report & Outcome>()
  const inputs = Object.entries(input_schema.properties).map(([key, input]) => [
    `${key}=`,
    { label: key, required: true, value: input.default === undefined ? "" : String(input.default) },
  ])
  const run = async (given: object) =>
    setReport(await act<Report>("kata run", { name, ...given }, { verb: "Run", quiet: true }))
  function submit({ folder, when, ...values }: Record<string, string>) {
    const given = { folder, inputs: Object.entries(values).map(([key, value]) => key + value) }
    return when ? act("kata schedule", { name, when, ...given }) : run(given)
  }
  return (
    <>
      {schedule && (
        <p className="row">
          {`Runs ${schedule}.`}
          <Button onClick={() => act("kata schedule", { name, when: "off" })}>
            End the schedule
          </Button>
        </p>
      )}
      <Form
        verb="Run"
        fields={{
          ...Object.fromEntries(inputs),
          folder: { label: "Run in", hint: "Hermes's working folder" },
          when: { label: "When", hint: "now", hints: ["every 1h", "0 9 * * 1-5"] },
        }}
        onSubmit={submit}
      />
      {report?.steps.map(({ step, tool, output, checks }, index) => (
        <div key={index} className="stack close">
          <b>{`${step}: ${tool}${checks ? ", checks failed" : ""}`}</b>
          {output && <Code>{output}</Code>}
        </div>
      ))}
      {report?.error && <p className="notice warn">{report.error.split(" Once that")[0]}</p>}
      {report?.resumable && (
        <div className="row">
          <Button onClick={() => run({ resume: true })}>Go on from there</Button>
        </div>
      )}
    </>
  )
}
