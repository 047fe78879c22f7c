import type { Input } from '#api/contract'
import { describeError, textOf, type InboxItem } from '#api/log'
import { call } from '../../../app/connection.ts'
import { entriesOf, type Sending } from '../../../app/feature.ts'
import { draftOf, EMPTY_DRAFT, updateDraft, type Draft } from '../../../app/state/drafts.ts'
import { logOf } from '../../../app/state/logs.ts'
import { noteMissing } from '../../../app/state/projects.ts'
import { noteSummaries } from '../../../app/state/sessions.ts'
import { updateTab, type Tab } from '../../../app/state/tabs.ts'
import { isAttachment } from '../conversation/content.tsx'

/** In front of whatever has been typed since. */
function putBack(tab: Tab, { text, attachments }: Draft): void {
  const now = draftOf(tab)
  updateDraft(tab, {
    text: [text, now.text].filter(Boolean).join('\n\n'),
    attachments: [...attachments, ...now.attachments],
  })
}

async function createSession(tab: Tab, text: string): Promise<Tab> {
  const { preset, model } = tab.options
  const worktree = tab.options.worktree && { ...tab.options.worktree, title: text.slice(0, 200) }
  const session = await call('sessions.create', { cwd: tab.cwd, preset, model, worktree })
  // If one of these fails the tab stays new: an agent must not start with less care than the person chose.
  for (const prepare of entriesOf('prepareSession')) await prepare(session.id, tab)
  const started = { ...tab, sessionId: session.id }
  noteSummaries([session])
  // There is nothing to wait for, so the message box stays in place.
  logOf(session).seek(0)
  updateDraft(started, draftOf(tab))
  updateDraft(tab, EMPTY_DRAFT)
  updateTab(tab.id, { sessionId: session.id })
  return started
}

/** Empties the draft at once, and fills it again if the message does not get through. */
export async function sendDraft(from: Tab, delivery: Input<'agents.send'>['delivery']): Promise<void> {
  const draft = draftOf(from)
  let tab = from
  updateDraft(tab, EMPTY_DRAFT)
  try {
    if (!tab.sessionId) tab = await createSession(tab, draft.text)
    const sending: Sending = { message: { id: tab.sessionId!, text: draft.text, delivery }, draft, tab }
    const hooks = entriesOf('send')
    const run = async (index: number): Promise<void> => {
      const hook = hooks[index]
      await (hook ? hook(sending, () => run(index + 1)) : call('agents.send', sending.message))
    }
    await run(0)
    // The message is through, whatever becomes of this.
    call('prompts.add', { id: tab.sessionId!, text: draft.text }).catch(() => {})
  } catch (error) {
    putBack(tab, draft)
    if (describeError(error).code === 'NO_FOLDER') noteMissing(tab.cwd)
    throw error
  }
}

/** A message with attachments cannot go back into the text box whole, so it stays queued. */
export function isEditable({ message }: InboxItem): boolean {
  return !message.content.some(isAttachment)
}

/** False if the message has already reached the model. */
export function unqueue(tab: Tab, { message }: InboxItem): Promise<boolean> {
  return call('agents.unqueue', { id: tab.sessionId!, messageId: message.id })
}

export async function takeBack(tab: Tab, queued: InboxItem[]): Promise<void> {
  for (const item of queued.filter(isEditable).toReversed()) {
    if (await unqueue(tab, item)) putBack(tab, { ...EMPTY_DRAFT, text: textOf(item.message.content) })
  }
}

export async function stop(tab: Tab, queued: InboxItem[]): Promise<void> {
  await call('agents.stop', { id: tab.sessionId! })
  await takeBack(tab, queued)
}
