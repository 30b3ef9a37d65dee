/**
 * Decides who gets which part of a cluster.
 *
 * <ul>
 *   <li>{@link org.fairlot.Allocator} makes offers and places requests, for one thread at a time.
 *   <li>{@link org.fairlot.AllocatorRuntime} puts it behind queues, for any number of threads.
 *   <li>{@link org.fairlot.Drf}, {@link org.fairlot.Sorter}, {@link org.fairlot.Ports},
 *       {@link org.fairlot.Resources}, {@link org.fairlot.Constraint} and {@link org.fairlot.AttributeMatch}
 *       work without an allocator.
 * </ul>
 *
 * <p>Agents, frameworks, offers, leases and requests go by {@code long} ids, which are never 0 and mean
 * something only to the object that issued them. A refused call throws a
 * {@link org.fairlot.FairlotException}. A null argument throws {@link java.lang.NullPointerException}, unless
 * its method allows it.
 */
package org.fairlot;
