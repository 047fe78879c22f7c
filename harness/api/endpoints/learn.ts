import * as z from 'zod/mini'
import { method } from '../define.ts'
import type { Insights } from '../learn.ts'

const project = z.object({ project: z.string() })
const item = z.extend(project, { id: z.string() })
const text = z.string().check(z.maxLength(100_000))

export const learnEndpoints = {
  'learn.insights': method(project).returns<Insights>(),
  /** `text` is what the person saw or wrote. For an item that is already accepted, it is an edit. */
  'learn.accept': method(z.extend(item, { text })).returns(),
  'learn.dismiss': method(item).returns(),
  'learn.restore': method(item).returns(),
  'learn.remove': method(item).returns(),
  'learn.polish': method(z.object({ text })).returns<string>(),
}
