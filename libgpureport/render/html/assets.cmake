# The page's stylesheet and script, each joined from its files in this order.
set(style theme layout verdict map blocks tables charts controls explorer sheet print)
list(TRANSFORM style REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/style/\\0.css")
gpureport_embed(gpureport_objects html_stylesheet ${style})

set(script dom state data hostlist fleet search tips controls sheet grid tables selector navigation
           map dense_map gpus gpu_views gpu_tree gpu_browser gpu_topology gpu_summary explorer
           dossier node_view main)
list(TRANSFORM script REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/script/\\0.js")
gpureport_embed(gpureport_objects html_script ${script})
gpureport_embed(gpureport_objects html_head_script "${CMAKE_CURRENT_LIST_DIR}/script/head.js")
