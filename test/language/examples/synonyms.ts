export default {
  SYNONYM_GROUPS: ["customer, directory", "delete"],
};
