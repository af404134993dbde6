import { parseWordList } from "./word-list.js";

/** Synonyms for common API resources, one group per line. */
export const SYNONYM_GROUPS = `
  user person people member account profile someone
  customer client buyer
  employee staff worker
  organization organisation org company business
  repository repo
  issue ticket bug problem
  task todo
  comment note remark reply
  message msg chat text sms
  channel conversation room
  discount coupon voucher promotion
  dispute chargeback
  link url permalink
  remind reminder
  artist band
  email mail
  image picture photo poster logo cover avatar icon
  video clip
  movie film
  show series tv
  song track
  credit cast crew
  actor actress
  review opinion feedback
  rating score rated
  recommendation suggestion recommend suggest
  popular trending hot
  latest newest recent
  file document attachment asset upload
  folder directory
  label tag
  category genre
  event meeting appointment
  calendar schedule
  setting preference configuration config option
  permission access right acl collaborator
  invoice bill
  payment charge
  price cost
  order purchase
  product item article
  subscribe follow watch
  follower subscriber watcher
  favorite favourite star bookmark
  server machine vm instance host
  database db
  webhook hook callback
  job run build
  log history activity audit
  alert alarm
  silence mute snooze
  count number many
  stats statistics metrics usage
  location address place
  color colour
  duplicate copy clone fork
  move transfer
  token key credential
  my me mine current authenticated own
  free busy availability available`
  .trim()
  .split("\n")
  .map(parseWordList);

export const VERBS_BY_ACTION_KIND = {
  list: "list browse enumerate",
  search: "search find lookup look query filter discover",
  get: "get fetch retrieve read show view display describe return inspect see check download obtain",
  create:
    "create new make open insert add register establish post write upload start submit schedule publish file request",
  add: "add attach assign insert put give grant invite append",
  update: "update edit change modify set rename alter adjust patch replace close reopen mark",
  delete: "delete remove erase destroy drop purge clear revoke discard unassign detach unlink",
};
