/** What a window needs to show this machine's sandbox. */
export { BACKEND_TITLES, listPromises, type Protection, type Rejection } from '#native-sandbox/enforcement'
