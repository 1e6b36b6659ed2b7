"""The task and patch that the other scripts here use."""

TASK = "cart_total in cart.py returns 0 for every cart. It should add up the items."
SOURCE = "def cart_total(items):\n    return 0\n"
PATCH = """\
--- a/cart.py
+++ b/cart.py
@@ -1,2 +1,2 @@
 def cart_total(items):
-    return 0
+    return sum(items)
"""
PROMPT = f"{TASK}\n\ncart.py:\n{SOURCE}\nAnswer with a unified diff."
