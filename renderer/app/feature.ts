import type { LucideIcon } from 'lucide-react'
import type { ComponentType } from 'react'
import { create } from 'zustand'
import type { RequestKind, RequestMap } from '#api/approvals'
import type { Input } from '#api/contract'
import type { ToolItem, TurnEndItem, UserItem } from '#api/conversation'
import type { Project } from '#api/endpoints/workspace'
import type { ContentBlock, EventType, SessionEvent, SessionSummary } from '#api/log'
import type { MenuItem } from '../ui/menu.tsx'
import type { Draft } from './state/drafts.ts'
import type { Tab } from './state/tabs.ts'

/** Something with a name that a person switches to. `Component` may be `lazy`. */
export interface View {
  id: string
  title: string
  icon: LucideIcon
  Component: ComponentType
  /** Drawn after the title: a count, say. */
  Badge?: ComponentType
  /** A session view that can be drawn from the end of a long log, while the rest is still coming. */
  showsTail?: boolean
}

export interface Command {
  title: string
  /** As in `Mod+Shift+K`; `Mod` is ⌘ on macOS and Ctrl elsewhere. */
  keys?: string[]
  /** Where it stands in the desktop app's menu bar, if anywhere. */
  menu?: 'app' | 'file' | 'edit' | 'view' | 'agent' | 'window' | 'help'
  /** Whether it makes sense just now. The palette leaves it out if not. */
  when?(): boolean
  run(): unknown
}

export interface Suggestion {
  label: string
  description?: string
  icon?: LucideIcon
  /** Replaces the trigger and what was typed after it. */
  insert: string
}

interface Completion {
  trigger: string
  /** Only as the first character of a message. */
  atStart?: boolean
  suggest(query: string, tab: Tab): Suggestion[] | Promise<Suggestion[]>
}

export interface Sending {
  /** A hook may change it before it calls `next`. */
  message: Input<'agents.send'>
  draft: Draft
  tab: Tab
}

type EventViews = { [Type in EventType]?: ComponentType<{ event: SessionEvent<Type> }> }

type RequestViews = {
  [Kind in RequestKind]?: ComponentType<{
    details: RequestMap[Kind]['details']
    answer(value: RequestMap[Kind]['answer']): void
  }>
}

/** The places where a feature can put things. docs/window.md shows where each is. */
export interface Slots {
  /** Runs once, when the window is connected and its stores are loaded. */
  start: () => unknown
  commands: Command
  /** Always mounted, outside any tab. */
  overlays: ComponentType
  sidebarTop: ComponentType
  sidebarMain: ComponentType
  sidebarBottom: ComponentType
  /** Fill the window beside the sidebar: `openPage(id)`. */
  pages: View
  settingsPages: View
  /** Fills the window while no tab is open. */
  home: ComponentType
  /** The model set-up on the first-run screen. */
  firstRun: ComponentType
  projectMenu: (project: Project) => MenuItem[]
  sessionMenu: (session: SessionSummary) => MenuItem[]
  /** After a session's title, in its tab and in the sidebar. */
  sessionMarks: ComponentType<{ sessionId: string }>
  /** The card for a kind of request to the person. It is drawn above the composer and in the Inbox, in no session. */
  requestViews: RequestViews
  /** Files dropped outside a composer. Return true to claim them. */
  windowDrop: (files: File[]) => boolean

  // These are drawn inside a tab whose session may not exist yet: see `useTab` and `useOptionalSession`.
  /** Fills a tab that has no session yet. */
  newTab: ComponentType
  bottomPanels: View
  aboveComposer: ComponentType
  /** Inside the composer, over the text. */
  composerTop: ComponentType
  composerControls: ComponentType
  /** At the far end of the composer's toolbar. */
  composerStatus: ComponentType
  completions: Completion
  /** Files pasted into a composer or dropped on it. */
  composerFiles: (files: File[], tab: Tab) => unknown
  /** Runs between making a tab's session and sending its first message. */
  prepareSession: (sessionId: string, tab: Tab) => unknown
  /** Wraps sending. A hook that deals with the message itself does not call `next`. */
  send: (sending: Sending, next: () => Promise<void>) => Promise<void>

  // These are drawn inside a session: see `useSession` and `useProjection`.
  sessionViews: View
  /** At the far end of the bar that switches views. */
  sessionActions: ComponentType
  rightPanel: ComponentType
  /** Rows in the conversation for events that it would otherwise leave out. */
  eventViews: EventViews
  messageActions: ComponentType<{ item: UserItem }>
  /** Under a tool call's line. `open` says whether its card is. */
  toolExtras: ComponentType<{ item: ToolItem; open: boolean }>
  /** Beside “Try again”, when the last turn has failed. */
  failureActions: ComponentType<{ item: TurnEndItem }>
  turnFooter: ComponentType<{ item: TurnEndItem }>
  /** Draws an image or an attached file, in a message or a tool's result. */
  attachmentView: ComponentType<{ block: ContentBlock }>
}

/** The default export of `features/NAME/index.ts(x)`. In a slot, features stand in rising `order`; the default is 50. */
export type Feature = { order?: number } & { [Name in keyof Slots]?: Slots[Name][] }

const useInstalled = create<Feature[]>(() => [])

/** Returns the function that takes them out again. */
export function installFeatures(features: Feature[]): () => void {
  useInstalled.setState(
    (installed) => [...installed, ...features].sort((a, b) => (a.order ?? 50) - (b.order ?? 50)),
    true,
  )
  return () => useInstalled.setState((installed) => installed.filter((feature) => !features.includes(feature)), true)
}

export function entriesOf<Name extends keyof Slots>(name: Name): Slots[Name][] {
  return useInstalled.getState().flatMap((feature) => (feature[name] ?? []) as Slots[Name][])
}

/** `entriesOf` for a component, which is drawn again when a plugin's UI comes or goes. */
export function useEntries<Name extends keyof Slots>(name: Name): Slots[Name][] {
  useInstalled()
  return entriesOf(name)
}

/** What cannot be undone comes last. */
export function sessionMenuOf(session: SessionSummary): MenuItem[] {
  return entriesOf('sessionMenu')
    .flatMap((items) => items(session))
    .sort((a, b) => Number(a.danger ?? false) - Number(b.danger ?? false))
}
