// What every view is made of.
import "./kit.css"

export { Button, Choice, Entry, Switch } from "./controls"
export { Diff, Preview } from "./Diff"
export { Badge, Card, Code, Facts, Meter, Section, Text, type Tone } from "./parts"
export { List, Split } from "./Split"
export { Boundary, Empty, Failure, Loaded, Loading } from "./states"
export { Table } from "./Table"
export { Tabs } from "./Tabs"
export { Ago, baseName, clock, counted, day, number, sentence } from "./words"
