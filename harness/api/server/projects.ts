import { existsSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import type { State } from '#capabilities/state/state'
import { resolveFolder } from '#core/agent/agents'
import type { Project } from '../endpoints/workspace.ts'

const PREFIX = 'project:'

export const projectAt = (folder: string): Project => ({ path: folder, name: path.basename(folder) || folder })

/** A path typed into the window has been through no shell, so `~` is still in it. */
export const typedFolder = (typed: string): string => resolveFolder(typed.replace(/^~(?=$|[\\/])/, () => os.homedir()))

export const listProjects = (state: State): Project[] =>
  state.entries(PREFIX).map(([folder]) => ({ ...projectAt(folder), ...(!existsSync(folder) && { missing: true }) }))

export function addProject(state: State, typed: string): Project {
  const folder = typedFolder(typed)
  state.set(PREFIX + folder, {})
  return projectAt(folder)
}

export const removeProject = (state: State, folder: string): void => state.set(PREFIX + folder, undefined)
