;; Weak pointers, weak tables and finalizers. One object in ten is kept. All of those must stay, and
;; most of the others must go: a conservative collector may hold on to a few.
(defconstant +total+ 10000)

(defun expect (claim holds)
  (assert holds () "not so: ~a" claim)
  (format t "~a~%" claim))

(defun make-object (n) (vector n (princ-to-string n)))
(defun intact (object) (equalp object (make-object (aref object 0))))
(defun kept (object) (zerop (mod (aref object 0) 10)))
(defun few (n) (< n (/ +total+ 4)))

(defun fill-with (register)
  (loop for n below +total+
        for object = (make-object n)
        do (funcall register object n)
        when (kept object) collect object))

;; A finalizer can run inside any allocation, so this one makes none.
(defvar *finalized* (make-array +total+ :initial-element nil))
(defun finalize (object) (setf (svref *finalized* (svref object 0)) object))

(let* ((pointers (make-array +total+))
       (table (make-hash-table :test 'eql :weakness :value))
       (targets (fill-with (lambda (x n) (setf (aref pointers n) (ext:make-weak-pointer x)))))
       (entries (fill-with (lambda (x n) (setf (gethash n table) x))))
       (guarded (fill-with (lambda (x n)
                             (declare (ignore n))
                             (ext:set-finalizer x #'finalize)))))
  (dotimes (i 5)
    (fill-with #'list)
    (ext:gc t))
  (expect "dead targets went" (few (count-if #'ext:weak-pointer-value pointers)))
  (expect "live targets stayed"
          (loop for x in targets always (eq x (ext:weak-pointer-value (aref pointers (aref x 0))))))
  (expect "dead entries went" (few (loop for n below +total+ count (gethash n table))))
  (expect "live entries stayed" (loop for x in entries always (eq x (gethash (aref x 0) table))))
  (let ((finalized (remove nil *finalized*)))
    (expect "most objects were finalized" (few (- +total+ (length finalized))))
    (expect "they were intact" (every #'intact finalized))
    (expect "none was in use" (and (notany #'kept finalized) (every #'intact guarded)))))
