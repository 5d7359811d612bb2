import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Badge, counted, Empty, Entry, List, Loaded, Split } from "../../kit"
import type { Catalog, Opened } from "./results"
import { Workbench } from "./Workbench"

// Its id changes whenever a conversation opens it again.
const keyOf = ({ path, part }: Opened) => `${path}\n${part}`

export function Tables() {
  const act = useAct()
  const [open, setOpen] = useState<string>()
  const query = useCommand<Catalog>("data catalog")
  const tables = query.data?.tables ?? []
  // Of a file that has just been opened, only the name is known.
  // And once it is opened with other options, it may have other parts.
  const shown =
    tables.find((table) => keyOf(table) === open || table.name === open) ??
    tables.find(({ path }) => open?.startsWith(`${path}\n`))
  async function openFile(path: string) {
    const opened = await act<{ table: string }>("data open", { path })
    if (opened) setOpen(opened.table)
    return opened
  }
  // None is open at first, since a first profile reads the whole file.
  const detail = shown ? (
    <Workbench
      key={keyOf(shown)}
      table={shown}
      others={tables.filter((table) => table !== shown)}
    />
  ) : (
    <Empty title={tables.length ? "Choose a table" : "No tables yet"}>
      <p>See a table's profile, chart it, and find what drove a change.</p>
    </Empty>
  )
  return (
    <Split slim open={shown && open} onClose={() => setOpen(undefined)} detail={detail}>
      <Entry label="A file's path" verb="Open" onSubmit={openFile} />
      <Loaded query={query}>
        {() => (
          <List
            label="Tables"
            items={tables}
            id={keyOf}
            current={shown && keyOf(shown)}
            onOpen={setOpen}
          >
            {({ name, path, part, health, rows }) => (
              <>
                <span className="row spread">
                  <b>{name}</b>{" "}
                  {health !== undefined && (
                    <Badge tone={health >= 90 ? "good" : health >= 70 ? "warn" : "bad"}>
                      health {health}
                    </Badge>
                  )}
                </span>
                <span className="clipped muted small" title={path}>
                  {[rows !== undefined && counted(rows, "row"), part, path]
                    .filter(Boolean)
                    .join(" · ")}
                </span>
              </>
            )}
          </List>
        )}
      </Loaded>
    </Split>
  )
}
