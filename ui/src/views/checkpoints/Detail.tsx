import { useAct, useCommand } from "../../api"
import { Button, Diff, Facts, Loaded, moment, Section } from "../../kit"
import { type Change, Changed, Entries } from "../changes"
import { type Logged, who } from "./log"

const MOST_CHANGES = 100

export function useUndo() {
  const act = useAct()
  const done = ({ headline }: { headline: string }) => headline
  return () => act("checkpoints undo", {}, { verb: "Undo", done })
}

export function Detail({ entry, onPinned }: { entry: Logged; onPinned(): void }) {
  const act = useAct()
  const undo = useUndo()
  const { id, before, time, conversation, title, label, before_pinned: pinned, changes } = entry
  const diff = useCommand<{ diff: string; cut?: string }>(
    "checkpoints diff",
    { checkpoint: before, to: id },
    { once: true },
  )

  function restore(paths: string[], entry?: string) {
    const done = ({ changes }: { changes: Change[] }) =>
      changes.length ? "Restored." : "It is already as it was, so nothing was changed."
    const given = { checkpoint: before, paths, entry }
    return act("checkpoints restore", given, { verb: "Restore", done, undo })
  }

  function pin() {
    const done = pinned ? undefined : "Pinned. This change can be taken back however old it gets."
    return act("checkpoints pin", { checkpoint: before, off: pinned }, { done }).then(onPinned)
  }

  return (
    <Section title={who(entry)} aside={<Button onClick={pin}>{pinned ? "Unpin" : "Pin"}</Button>}>
      <Facts
        of={{
          When: moment(time),
          Conversation: title || (conversation && <code>{conversation}</code>),
          Checkpoint: <code>{id}</code>,
          Label: label,
        }}
      />
      {changes.slice(0, MOST_CHANGES).map((change) => (
        <div key={change.path} className="card stack">
          <div className="row spread">
            <Changed {...change} />
            <Button label={`Restore ${change.path}`} onClick={() => restore([change.path])}>
              Restore
            </Button>
          </div>
          <Entries
            of={change}
            aside={(text) => (
              <Button onClick={() => restore([change.path], text)}>Bring back</Button>
            )}
          />
        </div>
      ))}
      {changes.length > MOST_CHANGES && <p>And {changes.length - MOST_CHANGES} more.</p>}
      <Loaded query={diff}>
        {({ diff, cut }) => diff && <Diff patch={cut ? `${diff}\n${cut}` : diff} />}
      </Loaded>
      <div className="row">
        <Button onClick={() => restore([])}>Restore everything to before this</Button>
      </div>
    </Section>
  )
}
