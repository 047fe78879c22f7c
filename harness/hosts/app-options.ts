/** The desktop app's command line, which `bridle [FOLDER]` passes on. */
export const APP_OPTIONS = {
  connect: { type: 'string' },
  ssh: { type: 'string' },
  profile: { type: 'string' },
  patch: { type: 'string', multiple: true },
} as const
