// Each goal keeps its colour for as long as it lasts, however the others come, go and move.

/** Okabe and Ito's, which stay apart in each kind of colour blindness. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"]
const [KEY, REMEMBERED] = ["hermes-suite.goal-colours", 100]

/** By id, for the goals of one week. A new one takes the first colour that is free. */
export function coloursOf(goals: { id: string }[]) {
  const known = new Map<string, string>(JSON.parse(localStorage.getItem(KEY) ?? "[]"))
  const given = new Map<string, string>()
  const isFree = (colour: string) => ![...given.values()].includes(colour)
  for (const { id } of goals) {
    const colour = known.get(id)
    if (colour && isFree(colour)) given.set(id, colour)
  }
  for (const { id } of goals) if (!given.has(id)) given.set(id, COLOURS.find(isFree) ?? "")
  if (goals.some(({ id }) => !known.has(id)))
    localStorage.setItem(
      KEY,
      JSON.stringify([...new Map([...given, ...known])].slice(0, REMEMBERED)),
    )
  return given
}
