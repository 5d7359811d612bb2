import type { ReactNode } from "react"
import { useAct, useCommand } from "../../api"
import { Button, baseName, Empty, Loaded, Section } from "../../kit"
import type { Catalog } from "./results"

export function Saved() {
  return (
    <Loaded query={useCommand<Catalog>("data catalog")}>
      {({ queries, metrics, notes, merges }) => (
        <>
          {queries.length + metrics.length + notes.length + merges.length === 0 && (
            <Empty title="Nothing is saved yet">
              <p>
                Tell the agent what a column means, or how you work out revenue. It is kept for
                every file with the same columns.
              </p>
            </Empty>
          )}
          {queries.length > 0 && (
            <Section title="Queries">
              {queries.map(({ id, name, sql }) => (
                <p key={id} className="card">
                  <b>{name}</b> <code>{sql}</code>
                </p>
              ))}
            </Section>
          )}
          <Kept title="Metrics" items={metrics} removal={["data remove", "name"]}>
            {({ name, expression }) => <code>{`${name}() = ${expression}`}</code>}
          </Kept>
          <Kept title="Notes" items={notes} removal={["data remove", "name"]}>
            {({ column, text }) => (column ? `${column}: ${text}` : text)}
          </Kept>
          <Kept
            title="Merged spellings"
            items={merges.map((merge) => ({ ...merge, file: merge.path }))}
            removal={["data unmerge", "merge"]}
          >
            {({ column, spellings }) =>
              `${column}: ${Object.entries(spellings)
                .map(([odd, usual]) => `“${odd}” is “${usual}”`)
                .join(", ")}`
            }
          </Kept>
        </>
      )}
    </Loaded>
  )
}

function Kept<Item extends { id: string; file: string }>(props: {
  title: string
  items: Item[]
  /** The command that removes one, and its name for the id. */
  removal: [string, string]
  children(item: Item): ReactNode
}) {
  const act = useAct()
  const [command, parameter] = props.removal
  if (!props.items.length) return null
  return (
    <Section title={props.title}>
      {props.items.map((item) => (
        <div key={item.id} className="card row spread">
          <p>
            {props.children(item)} <span className="muted small">{baseName(item.file)}</span>
          </p>
          <Button onClick={() => act(command, { [parameter]: item.id })}>Remove</Button>
        </div>
      ))}
    </Section>
  )
}
