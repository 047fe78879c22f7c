import * as z from 'zod/mini'
import type { SessionSummary } from '#core/session/summary'
import { method } from '../define.ts'
import { messageText, sessionId } from './sessions.ts'

export interface Project {
  path: string
  name: string
  /** Its folder was moved or deleted. */
  missing?: true
}

export interface FolderListing {
  path: string
  parent?: string
  folders: Project[]
}

export interface FileEntry {
  name: string
  isFolder: boolean
}

/** An image is a data URL. A note says why there is nothing to show. */
export type FileContent = { text: string } | { image: string } | { note: string }

export interface PresetInfo {
  name: string
  description?: string
}

const folder = z.object({ path: z.string() })
const inProject = z.object({ cwd: z.string(), path: z.string() })
const key = z.string().check(z.maxLength(1000))

export const workspaceEndpoints = {
  'host.info': method(z.object({})).returns<{ platform: string; homeFolder: string }>(),
  'presets.list': method(z.object({})).returns<PresetInfo[]>(),
  'projects.list': method(z.object({})).returns<Project[]>(),
  'projects.add': method(folder).returns<Project>(),
  /** Takes the project off the list. Its files and sessions stay. */
  'projects.remove': method(folder).returns(),
  /** Folders that sessions have lately worked in, and that are not on the list. */
  'projects.recent': method(z.object({})).returns<Project[]>(),
  /** For a folder that is no longer there: the project and its sessions go on in another. */
  'projects.relocate': method(z.extend(folder, { to: z.string() })).returns<Project>(),
  /** For the person to look at. `path` is relative to `cwd`, and cannot lead out of it. */
  'files.list': method(inProject).returns<FileEntry[]>(),
  'files.read': method(inProject).returns<FileContent>(),
  /** The history of the message box. An entry is erased with its session. */
  'prompts.add': method(z.object({ id: sessionId, text: messageText })).returns(),
  /** Newest first, with those of session `id` in front. */
  'prompts.list': method(z.object({ id: z.optional(sessionId) })).returns<string[]>(),
  /** Makes a new copy of the sample project, and a session in it that a script plays. Send `prompt` to start it. */
  'sample.open': method(z.object({})).returns<{ project: Project; session: SessionSummary; prompt: string }>(),
  /** For picking a folder where there is no native dialog. Starts at the home folder. */
  'folders.list': method(z.partial(folder)).returns<FolderListing>(),
  /** What a window wants back after a restart: tabs, drafts, sizes. */
  'viewState.get': method(z.object({ key })).returns<unknown>(),
  'viewState.set': method(z.object({ key, value: z.optional(z.unknown()) })).returns(),
}
