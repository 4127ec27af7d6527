package dev.lapse.value;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The {@link FieldEntry entries} of a hash that have a deadline, ordered by it.
 *
 * <p>This is a weight-balanced tree. The subtree sizes that balance it also count the entries before any instant in
 * logarithmic time, so nothing has to be remembered about what "now" was, and it may move either way. An entry must not
 * change its deadline while it is in the tree.
 */
final class FieldDeadlines {
    // With these two ratios, one single or double rotation at each level restores the balance.
    private static final int MAX_IMBALANCE = 3;
    private static final int DOUBLE_ROTATION_RATIO = 2;

    private static final int NODE_BYTES = 40;

    private @Nullable Node root;

    private static final class Node {
        final long deadline;
        final byte[] entry;

        @Nullable
        Node left;

        @Nullable
        Node right;

        int size = 1;

        Node(byte[] entry) {
            this.deadline = FieldEntry.deadline(entry);
            this.entry = entry;
        }

        boolean precedes(Node other) {
            if (deadline != other.deadline) {
                return deadline < other.deadline;
            }
            return Arrays.compareUnsigned(
                            entry, 0, Element.payloadStart(entry), other.entry, 0, Element.payloadStart(other.entry))
                    < 0;
        }
    }

    int size() {
        return size(root);
    }

    void add(byte[] entry) {
        root = insert(root, new Node(entry));
    }

    void remove(byte[] entry) {
        root = delete(requireNonNull(root), new Node(entry));
    }

    /** The entry with the earliest deadline, of a tree that is not empty. */
    byte[] first() {
        return leftmost(requireNonNull(root)).entry;
    }

    /** The entry with the latest deadline, of a tree that is not empty. */
    byte[] last() {
        Node node = requireNonNull(root);
        while (node.right != null) {
            node = node.right;
        }
        return node.entry;
    }

    int countBefore(long instant) {
        int count = 0;
        for (Node node = root; node != null; ) {
            if (node.deadline < instant) {
                count += weight(node.left);
                node = node.right;
            } else {
                node = node.left;
            }
        }
        return count;
    }

    long memoryBytes() {
        return (long) size() * NODE_BYTES;
    }

    private static Node insert(@Nullable Node tree, Node added) {
        if (tree == null) {
            return added;
        }
        return added.precedes(tree)
                ? balance(insert(tree.left, added), tree, tree.right)
                : balance(tree.left, tree, insert(tree.right, added));
    }

    private static @Nullable Node delete(Node tree, Node wanted) {
        if (tree.entry != wanted.entry) {
            return wanted.precedes(tree)
                    ? balance(delete(requireNonNull(tree.left), wanted), tree, tree.right)
                    : balance(tree.left, tree, delete(requireNonNull(tree.right), wanted));
        }
        if (tree.right == null) {
            return tree.left;
        }
        Node successor = leftmost(tree.right);
        return balance(tree.left, successor, delete(tree.right, successor));
    }

    private static Node leftmost(Node tree) {
        Node node = tree;
        while (node.left != null) {
            node = node.left;
        }
        return node;
    }

    /** Joins subtrees that were in balance before one of them gained or lost a node. */
    private static Node balance(@Nullable Node left, Node middle, @Nullable Node right) {
        if (right != null && weight(right) > MAX_IMBALANCE * weight(left)) {
            Node inner = right.left;
            if (inner == null || weight(inner) < DOUBLE_ROTATION_RATIO * weight(right.right)) {
                return join(join(left, middle, inner), right, right.right);
            }
            return join(join(left, middle, inner.left), inner, join(inner.right, right, right.right));
        }
        if (left != null && weight(left) > MAX_IMBALANCE * weight(right)) {
            Node inner = left.right;
            if (inner == null || weight(inner) < DOUBLE_ROTATION_RATIO * weight(left.left)) {
                return join(left.left, left, join(inner, middle, right));
            }
            return join(join(left.left, left, inner.left), inner, join(inner.right, middle, right));
        }
        return join(left, middle, right);
    }

    private static Node join(@Nullable Node left, Node middle, @Nullable Node right) {
        middle.left = left;
        middle.right = right;
        middle.size = size(left) + 1 + size(right);
        return middle;
    }

    private static int size(@Nullable Node tree) {
        return tree == null ? 0 : tree.size;
    }

    private static int weight(@Nullable Node tree) {
        return size(tree) + 1;
    }
}
