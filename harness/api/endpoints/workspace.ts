import * as z from 'zod/mini'
import type { SessionSummary } from '#core/session/summary'
import { method } from '../define.ts'

export interface Project {
  path: string
  name: string
}

export interface FolderListing {
  path: string
  parent?: string
  folders: Project[]
}

export interface PresetInfo {
  name: string
  description?: string
}

const folder = z.object({ path: z.string() })
const key = z.string().check(z.maxLength(1000))

export const workspaceEndpoints = {
  'host.info': method(z.object({})).returns<{ platform: string; homeFolder: string }>(),
  'presets.list': method(z.object({})).returns<PresetInfo[]>(),
  'projects.list': method(z.object({})).returns<Project[]>(),
  'projects.add': method(folder).returns<Project>(),
  /** Takes the project off the list. Its files and sessions stay. */
  'projects.remove': method(folder).returns(),
  /** Makes a new copy of the sample project, and a session in it that a script plays. Send `prompt` to start it. */
  'sample.open': method(z.object({})).returns<{ project: Project; session: SessionSummary; prompt: string }>(),
  /** For picking a folder where there is no native dialog. Starts at the home folder. */
  'folders.list': method(z.partial(folder)).returns<FolderListing>(),
  /** What a window wants back after a restart: tabs, drafts, sizes. */
  'viewState.get': method(z.object({ key })).returns<unknown>(),
  'viewState.set': method(z.object({ key, value: z.optional(z.unknown()) })).returns(),
}
