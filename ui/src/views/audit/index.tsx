import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Choice, Empty, Entry, Loaded } from "../../kit"
import type { View } from "../view"
import type { Audit, Summary } from "./audit"
import { Room } from "./Room"

function Audits() {
  const act = useAct()
  const [chosen, setChosen] = useState("")
  const list = useCommand<{ audits: Summary[] }>("audit status")
  const audits = list.data?.audits ?? []
  const shown = audits.find(({ id }) => id === chosen) ?? audits[0]
  const every = shown?.state === "running" ? 700 : undefined
  const query = useCommand<Audit>(shown && "audit status", { audit: shown?.id }, { every })

  async function start(paper: string) {
    const begun = await act<Summary>("audit run", { paper })
    if (begun) setChosen(begun.id)
    return begun
  }

  return (
    <>
      <div className="row">
        {shown && audits.length > 1 && (
          <Choice
            label="Audit"
            value={shown.id}
            options={audits.map(({ id, title }) => [id, `${id}: ${title.slice(0, 60)}`])}
            onChange={setChosen}
          />
        )}
        <Entry label="A paper's link or path" verb="Audit" onSubmit={start} />
      </div>
      {shown ? (
        <Loaded query={query}>{(audit) => <Room key={audit.id} audit={audit} />}</Loaded>
      ) : (
        <Loaded query={list}>
          {() => (
            <Empty title="No paper has been audited yet">
              <p>
                Give an arXiv or OpenReview link, or a PDF. Your model writes experiments for its
                claims, they run in a sandbox, and the suite computes each verdict.
              </p>
            </Empty>
          )}
        </Loaded>
      )}
    </>
  )
}

export const audit: View = { name: "audit", title: "Audit", Body: Audits }
