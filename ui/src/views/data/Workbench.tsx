import { useState } from "react"
import { useAct, useCommand } from "../../api"
import { Ago, Button, Loaded, Section, Tabs } from "../../kit"
import { Builder } from "./Builder"
import { Overview } from "./Overview"
import { Query, TwoSides, Versions } from "./Questions"
import { Doubts } from "./Reading"
import type { Opened, Profile } from "./results"
import { Memory } from "./useResult"

const TABS = ["Profile", "Chart", "Drivers", "Compare", "Versions", "SQL"].map((name) => ({
  name,
  title: name,
}))

const memories = new Map<string, Map<string, unknown>>()

/** Results go with the profile, since a changed file outdates both. What was typed stays. */
function memoryOf({ path, part }: Opened, receipt: string) {
  const key = `${path}\n${part}`
  const earlier = memories.get(key)
  if (earlier?.get("profile") === receipt) return earlier
  const forms = [...(earlier ?? [])].filter(([name]) => name.startsWith("form "))
  const memory = new Map([...forms, ["profile", receipt]])
  memories.set(key, memory)
  return memory
}

/** It starts from the last profile, which the catalog lists only while the file is unchanged. */
export function Workbench({ table, others }: { table: Opened; others: Opened[] }) {
  const act = useAct()
  const [tab, setTab] = useState("Profile")
  const first = useCommand<{ receipt: string }>(
    !table.receipt && "data profile",
    { table: table.id },
    { once: true },
  )
  const receipt = table.receipt ?? first.data?.receipt
  const query = useCommand<Profile>(receipt && "data receipts", { receipt }, { once: true })
  const aside = receipt && (
    <>
      <span className="muted small">{query.data && <Ago time={query.data.time} />}</span>
      <Button onClick={() => act("data profile", { table: table.id }, { quiet: true })}>
        Profile again
      </Button>
    </>
  )
  return (
    <Section named title={table.name} aside={aside}>
      {!receipt && <Loaded query={first}>{() => null}</Loaded>}
      {receipt && (
        <Loaded query={query}>
          {(profile) => (
            <Memory.Provider key={receipt} value={memoryOf(table, receipt)}>
              <Tabs label="What to do with it" tabs={TABS} current={tab} onSelect={setTab}>
                <Doubts {...{ table, profile }} />
                {tab === "Profile" && <Overview {...{ table, profile }} />}
                {tab === "Chart" && <Builder {...{ table, profile }} />}
                {tab === "Drivers" && <TwoSides command="drivers" {...{ table, profile }} />}
                {tab === "Compare" && <TwoSides command="compare" {...{ table, profile }} />}
                {tab === "Versions" && <Versions {...{ table, others }} />}
                {tab === "SQL" && <Query {...{ table, profile }} />}
              </Tabs>
            </Memory.Provider>
          )}
        </Loaded>
      )}
    </Section>
  )
}
