export default {
  CREDENTIAL_NAME_SUFFIXES: ["token, cookie", "name"],
};
