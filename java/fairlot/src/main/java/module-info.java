/** Exact, fast resource allocation for cluster schedulers. */
module org.fairlot {
    exports org.fairlot;
}
