/** Plugins' compiled UI, by file name. The hosts serve it beside the window's own scripts, so its policy allows it. */
export const uiScripts = new Map<string, Buffer<ArrayBuffer>>()
