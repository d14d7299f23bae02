"""The trees of Zhou Zhihua's *Machine Learning*, chapter 4, and of Quinlan's weather data, as `figures.py` reads them.

Gains are exact values to six places. Where a printing contradicts its own data, these follow the data.
"""

FIGURE_4_4 = """
纹理 [0.380592]
  清晰: 根蒂 [0.458106 =脐部=触感]
    蜷缩:是 硬挺:否
    稍蜷: 色泽 [0.251629 =触感]
      青绿:是 浅白:是∅
      乌黑: 触感 [1]
        硬滑:是 软粘:否
  稍糊: 触感 [0.721928]
    硬滑:否 软粘:是
  模糊:否
"""

FIGURE_4_5 = """
脐部 [0.275489 =色泽]
  凹陷: 色泽 [0.811278 =根蒂=纹理]
    青绿:是 乌黑:是 浅白:否
  稍凹: 根蒂 [0.311278 =敲声=触感]
    蜷缩:否 硬挺:是∅
    稍蜷: 色泽 [0.251629 =纹理]
      青绿:是 浅白:是∅
      乌黑: 纹理 [1]
        清晰:否 稍糊:是 模糊:是∅
  平坦:否
"""

FIGURE_4_6 = """
脐部
  凹陷:是 稍凹:是 平坦:否
"""

FIGURE_4_7 = """
脐部
  凹陷:是 平坦:否
  稍凹: 根蒂
    蜷缩:否 硬挺:是∅
    稍蜷: 色泽
      青绿:是 乌黑:是 浅白:是∅
"""

FIGURE_4_8 = """
纹理 [0.380592]
  清晰: 密度≤0.3815 [0.764205]
    ≤:否 >:是
  稍糊: 触感 [0.721928 =密度≤0.56]
    硬滑:否 软粘:是
  模糊:否
"""

FIGURE_4_9 = """
纹理 [0.423560]
  清晰: 根蒂 [0.387776]
    蜷缩:是(5) 硬挺:否(7/15)
    稍蜷: 色泽 [0.437467]
      青绿:是(1) 浅白:是∅
      乌黑: 触感 [0.902393]
        硬滑:是(7/15) 软粘:否(1)
  稍糊: 敲声 [0.381444]
    沉闷:否(3) 清脆:否(1/3)
    浊响: 脐部 [0.985228]
      凹陷:否(1) 稍凹:是(4/3) 平坦:是∅
  模糊: 色泽 [0.322757 =根蒂=脐部]
    青绿:否(1/5) 乌黑:是(1/5) 浅白:否(3)
"""

STUDENTS = """
绩点≤3.3455 [0.365520]
  ≤:否
  >: 生源地 [0.253875]
    贫困县:是
    山区: 担任班委情况 [0.918296]
      班长:是 团支书:是 其他:否
    沿海: 担任班委情况 [0.419973 =绩点≤4.2315]
      团支书:是 其他:否
      班长: 绩点≤4.2315 [0.918296]
        ≤:否 >:是
"""

WEATHER = """
outlook
  overcast:yes
  sunny: humidity
    high:no normal:yes
  rain: windy
    false:yes true:no
"""

# C4.5 prints 75: it lowers the midpoint to a training value.
WEATHER_WITH_A_GAP = """
outlook
  overcast:yes(42/13)
  sunny: humidity≤77.5
    ≤:yes(2) >:no(44/13, 5/13 wrong)
  rain: windy
    false:yes(3) true:no(31/13, 5/13 wrong)
"""
