import { onTestFinished } from 'vitest'
import { testScratch } from './harness.ts'
import { scratchEnv } from './scratch.ts'
import { startScriptedModel, type Script } from './scripted-model.ts'

/** What the built CLI needs to run on scratch folders, against a scripted model. */
export async function cliWorld(script: Script) {
  const scratch = testScratch()
  const model = await startScriptedModel(script)
  onTestFinished(() => model.close())
  return { scratch, model, cwd: scratch.cwd, env: scratchEnv(scratch, model.url) }
}

/** Holds a scripted reply open for good. */
export const never = new Promise(() => {})
